// Finds the runs of statements in which a sequential loop can overlap with other work.
#pragma once

#include "plan/plan.h"

namespace quern::plan {

/// A block whose statements run outside parallel loops.
struct TaskLevel {
  const ir::Procedure *host = nullptr;
  const ir::Block *block = nullptr;
  bool isRepeated = false;
  /// The branch that it is a side of, if any.
  const ir::Stmt *branch = nullptr;
  analysis::Terms terms;
};

/// Adds the graphs to a plan that has all the loops. Of the levels, callers come before callees,
/// and a block before those inside it.
void planGraphs(llvm::ArrayRef<TaskLevel> levels, double minWork, analysis::Analysis &analysis,
                Plan &plan);

} // namespace quern::plan
