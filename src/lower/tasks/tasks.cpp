#include "lower/tasks/tasks.h"

#include "threads/schedule.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::lower {
namespace {

using analysis::TaskId;

std::int64_t bitOf(std::size_t position) { return runtime::taskBit(static_cast<int>(position)); }

ir::ExprPtr numberOf(TaskId id) { return ir::integer(static_cast<std::int64_t>(id + 1)); }

} // namespace

ir::Block writeTasks(const plan::TaskGraph &graph, Chunk &chunk, Copier &copier) {
  const std::vector<analysis::Sharing> &sharings = chunk.job.facts.sharings;
  std::map<std::pair<std::size_t, int>, ir::ExprPtr> slots;
  const auto slot = [&](std::size_t position, int number) {
    ir::ExprPtr &known = slots[{position, number}];
    const ir::Variable &variable = *sharings[position].variable;
    if (!known)
      known = number == 0 ? ir::ref(chunk.original(variable))
                          : chunk.before(variable.name + "_earlier",
                                         ir::ref(chunk.launcher.variable(variable)));
    return known;
  };
  const auto own = [&](std::size_t position) {
    return ir::ref(chunk.variable(*sharings[position].variable));
  };
  copier.nameVariables(chunk.job.loop().body, chunk);

  ir::Block result;
  for (const auto [id, task] : llvm::enumerate(graph.tasks)) {
    if (!chunk.job.facts.executed.contains(task.code.data()))
      continue;
    ir::Block code;
    for (const auto &[position, instance] : task.instances)
      if (sharings[position].isScalar)
        code.push_back(ir::assign(own(position), slot(position, instance.number)));
    if (task.isBranch) {
      const ir::Stmt &branch = task.code.front();
      code.push_back({branch.location, ir::If{copier.copy(branch.as<ir::If>()->condition, chunk),
                                              {ir::assign(ir::ref(chunk.last), ir::integer(0))},
                                              {ir::assign(ir::ref(chunk.last), ir::integer(-1))}}});
    } else {
      llvm::append_range(code, copier.copy(task.code, false, chunk));
    }
    for (const auto &[position, instance] : task.instances)
      if (sharings[position].isScalar && instance.isWritten)
        code.push_back(ir::assign(slot(position, instance.number), own(position)));
    result.push_back(ir::when(
        ir::binary(ir::BinaryOp::Equal, ir::ref(chunk.first, {ir::integer(1)}), numberOf(id)),
        std::move(code)));
  }
  return result;
}

std::vector<ir::ExprPtr> describeTasks(const plan::TaskGraph &graph, const Chunk &chunk) {
  const analysis::LoopFacts &facts = chunk.job.facts;
  Launcher &launcher = chunk.launcher;
  std::vector<ir::ExprPtr> entries;
  for (const auto [id, task] : llvm::enumerate(graph.tasks)) {
    analysis::Poly after;
    for (const auto &[earlier, precedence] : task.after)
      after = after + facts.values->select(precedence.where, bitOf(earlier), 0);
    std::array<std::int64_t, 2> sides{};
    for (TaskId other = id + 1; other < graph.tasks.size(); ++other)
      for (const bool holds : {true, false})
        sides[holds ? 0 : 1] |= graph.tasks.liesUnder(other, id, holds) ? bitOf(other) : 0;
    std::int64_t originals = 0;
    for (const auto [number, sharing] : llvm::enumerate(chunk.privateArrays))
      originals |= task.instances.contains(sharing - facts.sharings.data()) ? bitOf(number) : 0;
    llvm::append_values(entries, launcher.operations(graph.work[id]),
                        launcher.operations(graph.lost[id]), launcher.value(after),
                        ir::integer(sides[0]), ir::integer(sides[1]), ir::integer(originals),
                        ir::integer(task.drawsRandom ? 1 : 0));
  }
  return entries;
}

} // namespace quern::lower
