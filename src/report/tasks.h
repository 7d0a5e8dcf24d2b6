// Puts a graph of macrotasks into words and into JSON.
#pragma once

#include "plan/plan.h"

#include <llvm/Support/JSON.h>

namespace quern::report {

/// A line for each macrotask, with its earliest executable condition, and one for the schedule.
std::vector<std::string> describeGraph(const plan::TaskGraph &graph);

/// Adds "scheduler" and "macrotasks" to the object in hand.
void writeGraph(llvm::json::OStream &json, const plan::TaskGraph &graph);

} // namespace quern::report
