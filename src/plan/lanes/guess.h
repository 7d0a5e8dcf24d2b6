// What the study of a loop inside a parallel one is likely to find, if it is parallel too.
#pragma once

#include "plan/plan.h"

namespace quern::plan {

/// Only good for estimates. `loop` stands in `host`, and runs inside the loop of `outer`.
analysis::LoopFacts guessFacts(const ir::Stmt &loop, const ir::Procedure &host,
                               const LoopPlan &outer, const analysis::CallGraph &graph);

} // namespace quern::plan
