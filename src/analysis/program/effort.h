// Keeps the time of all traces in proportion to the program.
//
// A trace inlines its calls, so each loop of a driver would go through a whole library again. The
// loops get their share from the smallest up, which does not depend on the order of their study.
#pragma once

#include "analysis/program/call_graph.h"

namespace quern::analysis {

/// The most statements, with those of its callees, in code that is traced.
std::int64_t findLargestTraced(const CallGraph &graph);

} // namespace quern::analysis
