// Explicit tasks. They stay on the node that made them, where any member of the team may run them.
#pragma once

#include "settings.h"

#include <atomic>

namespace quern::runtime::dsm {

struct Member;
struct TaskGroup;

struct Dependence {
  const void *address;
  bool writes;
};

struct Task {
  void (*body)(void *) = nullptr;
  void *data = nullptr;
  Task *parent = nullptr;
  /// The innermost around the code that it is running.
  TaskGroup *group = nullptr;
  Controls controls;
  bool isFinal = false;
  /// Its parent waits for it, and then runs it.
  bool isUndeferred = false;
  /// Those that are not done.
  std::atomic<int> children{0};
  /// Itself until it is done, and the children that still exist.
  std::atomic<int> references{1};
  /// Its neighbours among the tasks that are ready.
  Task *older = nullptr;
  Task *newer = nullptr;

  const Dependence *dependences = nullptr;
  std::size_t dependenceCount = 0;
  /// The earlier siblings that it is waiting for.
  std::atomic<int> blockers{0};
  /// The list of children that have dependences and are not done, in order.
  Task *firstDependent = nullptr;
  Task *nextDependent = nullptr;
};

/// Runs a task that is ready and descends from `ancestor`, or with none any, unless the team is
/// past that `generation` of its barrier. Returns whether there was one.
bool runReadyTask(Member &member, const Task *ancestor, std::uint64_t generation);

void cancelGroup(const Task &task);
bool isGroupCancelled(const Task &task);

} // namespace quern::runtime::dsm
