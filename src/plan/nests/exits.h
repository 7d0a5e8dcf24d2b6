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

/// Whether it is a branch whose first side ends by jumping, returning or stopping.
bool isExit(const ir::Stmt &stmt);

/// Does the same to the exit at `position` among copies of consecutive statements, and returns
/// `stops`. They must not run unless that will be false.
const ir::Variable *disarmExit(ir::Block &code, std::size_t position, const ir::Procedure &host,
                               ir::Pool &pool);

} // namespace quern::plan
