// Makes a time loop that a convergence test leaves into one that always runs to its end.
//
//   do t = 1, most                     do t = 1, most
//     ...                                ...
//     if (change < small) exit           stops = change < small
//     print *, change                    if (.not. stops) print *, change
//   end do                             end do
//
// Whoever runs it must end it after the first iteration that sets `stops`.
#pragma once

#include "plan/plan.h"

namespace quern::plan {

/// Null unless a branch after the body's loops and calls jumps to just past the loop, which stands
/// in `host`.
std::shared_ptr<const Rewritten> withoutExit(const ir::Stmt &stmt, const ir::Procedure &host,
                                             ir::Pool &pool);

} // namespace quern::plan
