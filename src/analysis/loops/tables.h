// Tests for a loop that reaches components through the descriptors in an array of structures.
//
//   do k = 1, n              Descriptors 1 to n of u and of v must be of contiguous arrays, with
//     t(k)%u = t(k)%v + x    the same extents. No t(k)%u may overlap the dummy x, nor, if there
//   end do                   are pointers, another row.
#pragma once

#include "analysis/loops/context.h"

namespace quern::analysis {

/// Whether the root is a table or its rows, which only separateTables need keep apart from others.
bool isInTable(const Root &root, const LoopContext &context);

/// Adds the tests to the facts, or throws Obstacle.
void separateTables(std::vector<Root> &roots, const LoopContext &context);

} // namespace quern::analysis
