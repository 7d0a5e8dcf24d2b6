// Finds the runs of consecutive loops and calls that gain from running as one chain.
#pragma once

#include "plan/plan.h"

namespace quern::plan {

/// Each is a Tiled plan for a loop of one iteration around some of the block's statements.
std::vector<LoopPlan> planChains(const ir::Procedure &host, const ir::Block &block, double minWork,
                                 analysis::Analysis &analysis, const analysis::Terms &terms);

} // namespace quern::plan
