// Reads of the clock, and whether their values only measure the program.
//
//   call cpu_time(t1)                  Work may move across this read, since t1 and `spent` only
//   spent = spent + (t1 - t0)          reach output. It may not if the program goes on with
//   print *, spent                     `if (spent > limit) exit`.
#pragma once

#include "analysis/program/call_graph.h"

namespace quern::analysis {

/// Whether it is a library's clock, which writes nothing but the variables that `clockTargets`
/// gives.
bool readsClock(const ir::Call &call);
/// The Refs whose addresses such a call gets.
std::vector<ir::ExprPtr> clockTargets(const ir::Call &call);

/// Whether no value that is computed from the variables decides anything but what is printed.
bool areOnlyPrinted(llvm::ArrayRef<const ir::Variable *> variables, const CallGraph &graph);

} // namespace quern::analysis
