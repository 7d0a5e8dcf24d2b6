// Chooses between a parallel loop and the loops that it reaches through calls. Callees are planned
// after their callers, so this follows the rest of the planning.
//
//   do r = 1, 8                 The loop is an array reduction, but a copy of `multiply` that ran
//     call multiply(a, b, c)    inside it would have no register tiles. So it runs in parallel only
//   end do                      while c is small.
#pragma once

#include "plan/plan.h"

namespace quern::plan {

bool hasRegisterTiles(const LoopPlan &plan);

/// `isSections` tells the loops whose iterations are the user's sections. Those run side by side,
/// unless all their long loops are parallel.
void weighCallees(Plan &plan, analysis::Analysis &analysis,
                  llvm::function_ref<bool(const ir::Stmt &)> isSections);

} // namespace quern::plan
