#include "plan/distribution.h"

#include "plan/outlining.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

using analysis::Box;
using analysis::Span;

bool strides(const analysis::Footprint &footprint) {
  static constexpr std::int64_t LeastStride = 512;
  return llvm::any_of(footprint.regions, [](const Box &box) {
    return llvm::any_of(box.spans, [](const Span &span) {
      return std::abs((span.stride * span.low.slope).constant().value_or(LeastStride)) >=
             LeastStride;
    });
  });
}

/// Marks, in each phase, the axis that is the index of the nest's own loop.
bool findDividedAxes(Tiling &tiling) {
  const Poly index = Poly::of(tiling.coordinates.front());
  for (Phase &phase : tiling.phases) {
    const auto axis = llvm::find_if(phase.axes, [&](const TileAxis &candidate) {
      return candidate.skew == 0 && llvm::all_of(phase.units, [&](UnitId unit) {
               return candidate.positions.contains(unit) && candidate.positions.at(unit) == index;
             });
    });
    if (axis == phase.axes.end() || phase.seams)
      return false;
    axis->isDivided = true;
  }
  return true;
}

} // namespace

bool planDistribution(LoopPlan &plan, const analysis::CallGraph &graph) {
  std::optional<analysis::Footprint> &footprint = plan.facts->footprint;
  if (!footprint || !footprint->obstacle.empty())
    return false;
  plan.spreadWork = plan.minWork;
  if (const auto obstacle = planOutlining(plan, *plan.facts, graph)) {
    footprint->obstacle = "it reaches " + obstacle->what;
    plan.spreadWork.reset();
    plan.clones.clear();
    plan.largeScratch.clear();
    return false;
  }
  plan.minWork /= strides(*footprint) ? StridingDiscount : 1;
  return true;
}

void distributeTiles(LoopPlan &plan, const analysis::CallGraph &graph) {
  const analysis::LoopFacts &facts = *plan.facts;
  const auto isWorkSpace = [](const analysis::Sharing &sharing) {
    return sharing.role == analysis::Role::Private && !sharing.isLive && !sharing.readsInitial;
  };
  for (LoopPlan &version : plan.tiled) {
    version.minWork *= plan.minWork < *plan.spreadWork ? StridingDiscount : 1;
    const analysis::LoopFacts &own = *version.facts;
    if (facts.step != 1 || !facts.checks.empty() || !facts.reports.empty() ||
        !facts.distantReports.empty() || !llvm::all_of(facts.sharings, isWorkSpace) ||
        !llvm::all_of(own.sharings, isWorkSpace) || !findDividedAxes(*version.tiling))
      continue;
    LoopPlan distributed = version;
    distributed.facts->footprint = facts.footprint;
    distributed.facts->pointees.insert(facts.pointees.begin(), facts.pointees.end());
    // The regions rest on the tests of the untiled version.
    for (const analysis::Test &test : facts.tests)
      if (llvm::none_of(own.tests, [&](const auto &known) { return known.holds == test.holds; }))
        distributed.facts->tests.push_back(test);
    if (planDistribution(distributed, graph)) {
      distributed.minWork = version.minWork;
      version = std::move(distributed);
    }
  }
  std::erase_if(plan.tiled, [](const LoopPlan &version) {
    return !version.spreadWork && llvm::all_of(version.tiling->phases, [](const Phase &phase) {
      return phase.registerTiles.empty();
    });
  });
}

bool defiesHint(const LoopPlan &plan, const analysis::Analysis &analysis) {
  const auto defies = [&](const Box &box, const ir::Variable &array, std::size_t dimension) {
    const auto startsThere = [&](const analysis::Target &target) {
      return target.storage == array.storage && target.offset == array.offset;
    };
    return box.spans.size() == array.shape.size() && !box.spans[dimension].moves() &&
           llvm::any_of(box.spans, std::mem_fn(&Span::moves)) &&
           (box.variable == &array ||
            llvm::any_of(analysis.graph().targets(*box.variable).known, startsThere));
  };
  return llvm::any_of(plan.facts->footprint->regions, [&](const Box &box) {
    return llvm::any_of(analysis.hints().distributed,
                        [&](const auto &hint) { return defies(box, *hint.first, hint.second); });
  });
}

} // namespace quern::plan
