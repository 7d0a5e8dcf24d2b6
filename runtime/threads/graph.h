// Hands out the macrotasks of a graph to the members of a crew, as their conditions come true.
#pragma once

#include "schedule.h"

#include <atomic>

namespace quern::runtime {

struct Graph {
  const Task *tasks;
  int count;
  const Schedule &schedule;
  /// Returns false for a branch that fails. `isEarliest` says that all before it are done.
  bool (*runTask)(const Graph &graph, int member, int task, bool isEarliest);
  const void *context;
  /// A task may wait for all those before it.
  bool mayStop;
  /// Set for each task that has finished or will not run.
  std::array<std::atomic<bool>, MaxTasks> done{};
};

/// In the order of the source, on this thread.
void runInOrder(Graph &graph);

/// On the caller's crew, whose groups must be formed. A centralized scheduler takes the last
/// member.
void runOnGroups(Graph &graph, Scheduler scheduler);

} // namespace quern::runtime
