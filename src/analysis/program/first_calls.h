// Static locals that only the first call of their procedure sets.
//
//   if (first) then          Once any call has returned, `first` is false for good, and nothing
//     table = ...            writes `first` or `table` again.
//     first = .false.
//   end if
#pragma once

#include "analysis/program/call_graph.h"

namespace quern::analysis {

/// The If, which every call of the owner reaches, under which alone `storage` is written and that
/// only the first call enters. Null if there is none.
const ir::Stmt *firstCallBranch(const ir::Storage &storage, const CallGraph &graph);

} // namespace quern::analysis
