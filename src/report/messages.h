// Puts into words what the ranks of a distributed loop send each other.
#pragma once

#include "plan/plan.h"

namespace quern::report {

/// One line for each array, or one that says why the loop stays on rank 0. None for threads alone.
std::vector<std::string> describeMessages(const plan::LoopPlan &loop);

} // namespace quern::report
