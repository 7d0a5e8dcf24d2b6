// Prints a plan for people and for scripts.
#pragma once

#include "plan/plan.h"

namespace quern::report {

/// Both list the loops by file and line.
std::string asText(const plan::Plan &plan);
std::string asJson(const plan::Plan &plan, analysis::Analysis &analysis);

} // namespace quern::report
