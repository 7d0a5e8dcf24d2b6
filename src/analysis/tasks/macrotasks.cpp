#include "analysis/tasks/macrotasks.h"

#include "analysis/loops/sharing.h"

#include "analysis/tasks/conflicts.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

void orderByControl(Macrotasks &tasks, const Trace &trace) {
  forEachStep(trace.loop, [&](const Step &step) {
    if (const auto task = step.drawsRandom ? tasks.owner(step) : std::nullopt)
      tasks[*task].drawsRandom = true;
  });
  for (const auto [id, task] : llvm::enumerate(tasks)) {
    if (task.branch)
      task.after[*task.branch].where = 1;
    for (TaskId earlier = 0; earlier < id && task.drawsRandom; ++earlier)
      if (tasks[earlier].drawsRandom && !tasks.exclude(earlier, id))
        task.after[earlier].where = 1;
  }
}

void order(Macrotasks &tasks, std::vector<Root> &roots, const LoopContext &context) {
  orderByControl(tasks, context.domains.trace());
  // The address of a copy could be passed on to another task.
  const bool storesPointers = llvm::any_of(roots, [](const Root &root) {
    return llvm::any_of(root.uses, [](const Use &use) {
      return use.access->writes && use.access->type.kind == ir::TypeKind::Pointer;
    });
  });
  // Scalars are quick to decide, and spare the arrays the pairs that they order.
  for (const bool isScalar : {true, false})
    for (Root &root : roots)
      if (const ir::Storage &storage = *root.extent.storage;
          root.isWritten() && root.isScalar() == isScalar)
        orderUses(root,
                  !storesPointers || (!storage.escapes && storage.kind != ir::StorageKind::Pointee),
                  tasks, context);
}

/// The tasks as they were given, with the neighbours that can be one made one.
Macrotasks fuse(const Macrotasks &ordered) {
  std::vector<std::set<TaskId>> awaited = ordered.ancestors();
  for (std::set<TaskId> &ancestors : awaited)
    std::erase_if(ancestors, [&](TaskId ancestor) { return !ordered[ancestor].hasLoop; });
  const auto isBlock = [](const Macrotask &task) { return !task.hasLoop && !task.isBranch; };
  Macrotasks fused;
  std::vector<TaskId> renamed;
  for (const auto [id, task] : llvm::enumerate(ordered)) {
    if (id > 0 && isBlock(task) && isBlock(fused.back()) && awaited[id] == awaited[id - 1] &&
        fused.back().code.end() == task.code.begin())
      fused.back().code = {fused.back().code.begin(), task.code.end()};
    else
      fused.push_back({task.code, task.isBranch, task.hasLoop,
                       task.branch ? std::optional(renamed[*task.branch]) : std::nullopt,
                       task.side});
    renamed.push_back(fused.size() - 1);
  }
  return fused;
}

} // namespace

std::optional<TaskId> Macrotasks::owner(const Step &step) const {
  for (const Site *site = step.site; site != nullptr; site = site->parent) {
    // Only the host's own statements are tasks.
    if (site->parent != nullptr && site->parent->procedure != site->procedure)
      continue;
    for (const auto [id, task] : llvm::enumerate(*this))
      if (!std::less()(site->stmt, task.code.begin()) && std::less()(site->stmt, task.code.end()))
        return id;
  }
  return std::nullopt;
}

bool Macrotasks::liesUnder(TaskId task, TaskId branch, bool side) const {
  const std::optional<TaskId> around = at(task).branch;
  return around && (*around == branch ? at(task).side == side : liesUnder(*around, branch, side));
}

bool Macrotasks::exclude(TaskId a, TaskId b) const {
  const std::optional<TaskId> around = at(a).branch;
  return around && (liesUnder(b, *around, !at(a).side) || exclude(*around, b));
}

std::vector<std::set<TaskId>> Macrotasks::ancestors() const {
  std::vector<std::set<TaskId>> all(size());
  for (const auto [id, task] : llvm::enumerate(*this))
    for (const auto &[earlier, precedence] : task.after)
      if (precedence.where == 1) {
        all[id].insert(earlier);
        all[id].insert(all[earlier].begin(), all[earlier].end());
      }
  return all;
}

void orderTasks(Macrotasks &tasks, std::vector<Root> &roots, const LoopContext &context) {
  LoopFacts &facts = context.facts;
  std::erase_if(roots, [&](const Root &root) {
    const auto isElsewhere = [&](const Use &use) {
      return tasks.owner(*use.step) != tasks.owner(*root.uses.front().step);
    };
    if (facts.locals.contains(root.extent.storage) && llvm::any_of(root.uses, isElsewhere))
      throw Obstacle{.kind = ObstacleKind::NoCopy, .variable = root.variable};
    return context.isLocal(root);
  });
  for (const Root &root : roots)
    if (root.isWritten())
      checkViews(root);

  const std::vector<Test> tests = facts.tests;
  order(tasks, roots, context);
  if (Macrotasks fused = fuse(tasks); fused.size() < tasks.size()) {
    tasks = std::move(fused);
    facts.tests = tests;
    facts.sharings.clear();
    order(tasks, roots, context);
  }
}

} // namespace quern::analysis
