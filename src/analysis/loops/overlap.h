// Tests that variables with different names stay out of each other's memory.
//
//   common /c/ p(100), q(100)       p must end before q starts: n <= 100.
//   do i = 1, n                     The dummies x and y must cover different bytes, or start at
//     p(i) = q(i)                   the same one, since then too no two iterations meet.
//     x(i) = y(i)
//   end do
#pragma once

#include "analysis/loops/context.h"

namespace quern::analysis {

/// Adds the tests to the facts, or throws Obstacle. `shared` says which roots threads share.
void separateRoots(std::vector<Root> &roots, const std::vector<bool> &shared,
                   const LoopContext &context);

} // namespace quern::analysis
