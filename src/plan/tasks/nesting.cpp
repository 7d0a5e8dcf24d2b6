#include "plan/tasks/nesting.h"

#include "ir/walk.h"
#include "plan/outlining.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

using analysis::Step;

/// What tiles may gain beyond the threads.
constexpr double TileGain = 5;

std::vector<const ir::Stmt *> flatten(llvm::ArrayRef<ir::Stmt> code) {
  std::vector<const ir::Stmt *> all;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) { all.push_back(&stmt); });
  return all;
}

/// A launcher is handed the variables of its host, but names others itself.
bool isNamedDirectly(const ir::Storage &storage, const LoopPlan &inner) {
  return storage.kind == ir::StorageKind::Common ||
         (storage.kind == ir::StorageKind::Static && storage.owner != inner.host);
}

/// Output, reports and checks have their own order to keep, which knows nothing of the graph's.
bool callsRuntime(const LoopPlan &version) {
  if (version.tiling && llvm::any_of(version.tiling->structure.units,
                                     [](const analysis::Unit &unit) { return unit.isOrdered; }))
    return true;
  return version.facts &&
         (!version.facts->reports.empty() || !version.facts->checks.empty() ||
          !version.facts->distantReports.empty() || !version.facts->keptOutput.empty());
}

} // namespace

Nesting::Nesting(const LoopPlan &plan, const Atlas &atlas) : plan_(plan), atlas_(atlas) {
  for (const auto [original, copy] :
       llvm::zip(flatten(plan.rewritten->statements), flatten(plan.code().body))) {
    copies_.emplace(original, copy);
    originals_.emplace(copy, original);
  }
}

const ir::Stmt &Nesting::copyOf(const ir::Stmt &stmt) const {
  return copies_.contains(&stmt) ? *copies_.at(&stmt) : stmt;
}

const ir::Stmt &Nesting::originalOf(const ir::Stmt &stmt) const {
  return originals_.contains(&stmt) ? *originals_.at(&stmt) : stmt;
}

/// The innermost first.
std::vector<const LoopPlan *> Nesting::plansAround(const Step &step) const {
  std::vector<const LoopPlan *> plans;
  for (const analysis::Site *site = step.site; site != nullptr; site = site->parent)
    llvm::append_range(plans, llvm::reverse(atlas_.changing(originalOf(*site->stmt))));
  return plans;
}

void Nesting::survey(const analysis::Macrotasks &tasks, const analysis::LoopContext &context) {
  llvm::MapVector<std::pair<const LoopPlan *, analysis::TaskId>, std::set<const Step *>> steps;
  forEachStep(context.domains.trace().loop, [&](const Step &step) {
    const std::vector<const LoopPlan *> plans = plansAround(step);
    for (const LoopPlan *inner : plans)
      inner_[inner].meetsCopy |= llvm::any_of(step.accesses, [&](const analysis::Access &access) {
        return isNamedDirectly(*access.place.variable->storage, *inner) &&
               sharingOf(*access.place.variable, context.facts) != nullptr;
      });
    if (const auto task = tasks.owner(step); task && !plans.empty())
      steps[{plans.back(), *task}].insert(&step);
  });
  for (const auto &[key, chosen] : steps)
    inner_[key.first].work[key.second] =
        estimatePart(context.domains, [&](const Step &step) { return chosen.contains(&step); });
}

bool Nesting::isKept(const LoopPlan &inner) const {
  // Each translated file stands alone.
  return inner.host->source == plan_.host->source && !inner_.lookup(&inner).meetsCopy &&
         !callsRuntime(inner) &&
         llvm::none_of(llvm::concat<const LoopPlan>(inner.tiled, inner.fallbacks), callsRuntime);
}

void Nesting::settle(TaskGraph &graph) const {
  graph.lost.resize(graph.tasks.size());
  for (const auto &[inner, found] : inner_) {
    if (inner->host != plan_.host && !plan_.clones.contains(inner->host))
      continue;
    if (!isKept(*inner)) {
      const double factor = inner->tiling || !inner->tiled.empty() ? TileGain : 1;
      for (const auto &[task, cost] : found.work)
        for (const auto &[factors, operations] : cost.work)
          graph.lost[task].work[factors] += factor * operations;
      continue;
    }
    const llvm::ArrayRef<ir::Stmt> code = statementsOf(*inner);
    std::vector<NestedPlan> &plans = graph.nested[&copyOf(code.front())];
    plans.push_back({inner, &copyOf(code.back())});
    std::ranges::sort(plans, {}, [&](const NestedPlan &nested) {
      const auto all = atlas_.changing(code.front());
      return llvm::find(all, nested.plan) - all.begin();
    });
    for (const LoopPlan &version :
         llvm::concat<const LoopPlan>(llvm::ArrayRef(*inner), inner->tiled, inner->fallbacks))
      if (version.scansHoldIn != nullptr)
        graph.scanScopes.insert(&copyOf(*version.scansHoldIn));
  }
}

} // namespace quern::plan
