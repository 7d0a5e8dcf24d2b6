// What each of some consecutive statements must wait for.
//
//   call relax(u, w)           1 starts at once. It fills the work array w before it reads it.
//   if (t > 0) then            2, the branch, starts at once.
//     call relax(v, w)         3 starts if 2 holds. Nothing reads w later, so 1 and 3 use copies.
//   end if
//   s = u(1) + v(1)            4 starts after 1, and after 3 or once 2 has failed.
#pragma once

#include "analysis/loops/context.h"

namespace quern::analysis {

using TaskId = std::size_t;

struct Precedence {
  /// A logical value of depth 0 that is true if the order is needed.
  Poly where = 0;
  /// What the two tasks share. Null for random numbers, and for a task's branch.
  const ir::Variable *variable = nullptr;
};

/// The memory in which some tasks hand a variable on to each other.
struct Instance {
  /// 0 is the original. A scalar that is used anew has more, which start with its first value.
  int number = 0;
  bool isWritten = false;
};

struct Macrotask {
  /// For a branch, the If. The statements under it are other tasks.
  llvm::ArrayRef<ir::Stmt> code;
  bool isBranch = false;
  bool hasLoop = false;
  /// The branch right around it, and whether it runs when that holds.
  std::optional<TaskId> branch;
  bool side = true;

  // The rest is found by `orderTasks`.

  /// It starts once these have finished or are known not to run.
  std::map<TaskId, Precedence> after;
  /// By position in LoopFacts::sharings, those of which a copy of its own does not serve.
  std::map<std::size_t, Instance> instances;
  bool drawsRandom = false;
};

class Macrotasks : public std::vector<Macrotask> {
public:
  using vector::vector;

  /// The task that a step of a trace with sites is part of, if any.
  [[nodiscard]] std::optional<TaskId> owner(const Step &step) const;
  /// Whether `task` runs only if `branch` goes to that side.
  [[nodiscard]] bool liesUnder(TaskId task, TaskId branch, bool side) const;
  /// Whether they are on different sides of a branch.
  [[nodiscard]] bool exclude(TaskId a, TaskId b) const;
  /// For each task, all that it follows whatever the run-time tests find, if they run.
  [[nodiscard]] std::vector<std::set<TaskId>> ancestors() const;
};

/// Finds the tasks' conditions, and adds the sharings and tests that they rest on to the facts, but
/// for those that keep the remaining `roots` apart. Neighbours without loops that wait for the same
/// loops become one task. Throws Obstacle.
void orderTasks(Macrotasks &tasks, std::vector<Root> &roots, const LoopContext &context);

} // namespace quern::analysis
