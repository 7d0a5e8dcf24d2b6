#include "plan/tasks/graph.h"

#include "threads/schedule.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace quern::plan {

std::vector<int> TaskGraph::typicalThreads(int threads) const {
  constexpr double TypicalCount = 1000;
  constexpr double MostWork = 1e16;
  std::vector<runtime::Task> table;
  for (const auto [task, cost] : llvm::zip(tasks, work)) {
    double operations = 0;
    for (const auto &[factors, weight] : cost.work)
      operations += weight * std::pow(TypicalCount, factors.size());
    runtime::Task &entry = table.emplace_back();
    entry.work = static_cast<std::int64_t>(std::min(operations, MostWork));
    entry.isPinned = task.drawsRandom ? 1 : 0;
    for (const auto &[earlier, precedence] : task.after)
      entry.after |= precedence.where == 1 ? runtime::taskBit(static_cast<int>(earlier)) : 0;
  }
  const auto seats =
      runtime::Schedule(table.data(), static_cast<int>(table.size())).assign(threads);
  return {seats.begin(), seats.begin() + std::ssize(table)};
}

} // namespace quern::plan
