// Finds the integers and pointers that C code changes through pointers while it reads them.
//
//   for (i = 0; i < n; i++)      A first trace takes p[0] to keep its value. The write may reach
//     p[i] = q[p[0]];            it, so the second trace does not.
#pragma once

#include "analysis/execution/trace.h"
#include "analysis/symbolic/sets.h"

namespace quern::analysis {

/// Calls `trace` until nothing that it takes to be unchanged may be written.
Trace settleTrace(const ir::Procedure &host, Approach approach, Values &values, Sets::Detail detail,
                  llvm::function_ref<Trace(const Approach &)> trace);

} // namespace quern::analysis
