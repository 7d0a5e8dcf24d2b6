// Whether a loop can be moved into a procedure of its own, and which callees must go with it.
//
//   common /work/ w(100)        Each thread needs its own w, but FILL finds it in COMMON. No symbol
//   do j = 1, m                 may change its storage or interface, so the loop calls a copy of
//     call fill(j)              FILL that takes w as an argument.
//   end do
#pragma once

#include "plan/plan.h"

namespace quern::plan {

/// Sets the plan's `clones` and `largeScratch`, or tells why the loop cannot be outlined.
std::optional<analysis::Obstacle> planOutlining(LoopPlan &plan, const analysis::LoopFacts &facts,
                                                const analysis::CallGraph &graph);

/// The Sharing that `variable` is a name for, if any.
const analysis::Sharing *sharingOf(const ir::Variable &variable, const analysis::LoopFacts &facts);

/// The branches that abandon the run unless the checked subscripts of `stmt` keep to their bounds.
ir::Block checksBefore(const ir::Stmt &stmt, const analysis::LoopFacts &facts);

/// The variable of `host` that starts where `variable` does, if any.
const ir::Variable *hostVariable(const ir::Variable &variable, const ir::Procedure &host);

} // namespace quern::plan
