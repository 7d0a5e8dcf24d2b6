// Consecutive statements that run as a graph of macrotasks.
#pragma once

#include "analysis/tasks/macrotasks.h"
#include "quern_types.h"

namespace quern::plan {

struct LoopPlan;

/// A plan for code that the tasks run as a copy. The copy tries it as the original does.
struct NestedPlan {
  const LoopPlan *plan = nullptr;
  /// The last of the statements that it stands for.
  const ir::Stmt *last = nullptr;
};

struct TaskGraph {
  analysis::Macrotasks tasks;
  /// For each task, its work, and that of the parallel loops that its copy runs on one thread.
  std::vector<analysis::Cost> work;
  std::vector<analysis::Cost> lost;
  runtime::Scheduler scheduler = runtime::Scheduler::Distributed;
  /// The operations that running the tasks at the same time must save.
  double leastGain = 0;
  /// By their first statement, the outermost first.
  std::map<const ir::Stmt *, std::vector<NestedPlan>> nested;
  /// The copied loops that are some nested plan's `scansHoldIn`.
  std::set<const ir::Stmt *> scanScopes;

  /// For each task, its thread in a static schedule, if every unknown count is large.
  [[nodiscard]] std::vector<int> typicalThreads(int threads) const;
};

} // namespace quern::plan
