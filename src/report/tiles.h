// Puts a restructured nest into words, in the names of the user's own loops.
#pragma once

#include "plan/plan.h"

namespace quern::report {

/// A line for each thing that is done. The plan must have a tiling.
std::vector<std::string> describeTiling(const plan::LoopPlan &loop);

} // namespace quern::report
