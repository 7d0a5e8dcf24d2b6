// What must be saved before a loop whose parallel run may be abandoned half-way.
//
//   do i = 1, n
//     x(i) = x(i) + v(i)      x(1:n) and h(1:m) are saved. If some k lies outside h's bounds, they
//     k = int(x(i))           are put back and the original loop runs. k is dead, and is not saved.
//     h(k) = h(k) + 1
//   end do
#pragma once

#include "analysis/loops/context.h"

namespace quern::analysis {

/// Sets LoopFacts::saved, or throws Obstacle. All sharings must have been decided.
void planUndo(std::vector<Root> &roots, const LoopContext &context);

} // namespace quern::analysis
