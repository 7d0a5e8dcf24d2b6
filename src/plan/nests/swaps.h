// Rewrites a loop that swaps buffers into one whose iterations each know which buffer is which.
//
//   for (t = 0; t < steps; t++) {          for (t = 0; t < steps; t++)
//     sweep(a, b);                    =>     if (t % 2 == 0) { a1 = a; b1 = b; sweep(a1, b1); ... }
//     c = a; a = b; b = c;                   else            { a1 = b; b1 = a; sweep(a1, b1); ... }
//   }
//
// Any integers or pointers will do that two iterations bring back to where they were.
#pragma once

#include "plan/plan.h"

namespace quern::plan {

/// Null unless `loop`, which has a site, swaps something. The result leaves the swapped
/// variables alone, and its `afterwards` is right after two iterations or more. New variables go
/// into `pool`.
std::shared_ptr<const Rewritten> unswap(const ir::Stmt &loop, const analysis::CallGraph &graph,
                                        ir::Pool &pool);

} // namespace quern::plan
