// Keeps the parallel code inside macrotasks parallel.
//
// A callee that runs as it is brings its own. The statements of the host, and the callees that are
// copied, call the same launchers as their originals, wherever that is right.
#pragma once

#include "plan/tasks/atlas.h"

#include <llvm/ADT/MapVector.h>

namespace quern::plan {

class Nesting {
public:
  /// `plan` is a sequence.
  Nesting(const LoopPlan &plan, const Atlas &atlas);

  /// Between the host's statements and those of the sequence's loop. A callee's stay as they are.
  [[nodiscard]] const ir::Stmt &copyOf(const ir::Stmt &stmt) const;
  [[nodiscard]] const ir::Stmt &originalOf(const ir::Stmt &stmt) const;

  /// Notes the plans that the trace passes through.
  void survey(const analysis::Macrotasks &tasks, const analysis::LoopContext &context);
  /// Fills in `nested`, `scanScopes` and `lost`, once the plan has its clones.
  void settle(TaskGraph &graph) const;

private:
  struct Inner {
    /// For each task, the work that is in no other plan's code around this one.
    std::map<analysis::TaskId, analysis::Cost> work;
    /// Its launcher would name the original of memory of which a task has a copy.
    bool meetsCopy = false;
  };

  [[nodiscard]] std::vector<const LoopPlan *> plansAround(const analysis::Step &step) const;
  [[nodiscard]] bool isKept(const LoopPlan &inner) const;

  const LoopPlan &plan_;
  const Atlas &atlas_;
  std::map<const ir::Stmt *, const ir::Stmt *> copies_;
  std::map<const ir::Stmt *, const ir::Stmt *> originals_;
  llvm::MapVector<const LoopPlan *, Inner> inner_;
};

} // namespace quern::plan
