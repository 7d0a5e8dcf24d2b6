#include "plan/distribution.h"

#include "analysis/loops/frame.h"
#include "plan/nests/blocks.h"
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
    axis->division = runtime::Divided;
    // The loop's iterations are, whatever its units could be shown to be.
    axis->isIndependent = true;
  }
  return true;
}

bool isWorkSpace(const analysis::Sharing &sharing) {
  return sharing.role == analysis::Role::Private && !sharing.isLive && !sharing.readsInitial;
}

/// Gives a version that has no footprint that of its loop. Returns false if it then has none.
bool borrowFootprint(LoopPlan &version, const LoopPlan &plan) {
  analysis::LoopFacts &own = *version.facts;
  if (own.footprint || !plan.spreadWork || own.values != plan.facts->values)
    return own.footprint.has_value();
  const analysis::LoopFacts &facts = *plan.facts;
  if (facts.step != 1 || !facts.checks.empty() || !facts.reports.empty() ||
      !facts.distantReports.empty() || !llvm::all_of(facts.sharings, isWorkSpace) ||
      !llvm::all_of(own.sharings, isWorkSpace) || !findDividedAxes(*version.tiling))
    return false;
  own.footprint = facts.footprint;
  own.pointees.insert(facts.pointees.begin(), facts.pointees.end());
  // The regions rest on the tests of the untiled version.
  for (const analysis::Test &test : facts.tests)
    if (llvm::none_of(own.tests, [&](const auto &known) { return known.holds == test.holds; }))
      own.tests.push_back(test);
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

void divideNest(analysis::Nest &nest, std::vector<analysis::Root> &roots, LoopPlan &version,
                std::optional<Tiling> &tiling) {
  const analysis::LoopContext &context = nest.context();
  std::optional<Tiling> blocks;
  if (!tiling && version.isForBlocks && !nest.structure().units.empty())
    blocks = tileInBlocks(nest);
  version.isForBlocks = blocks.has_value();
  std::optional<Tiling> &divided = blocks ? blocks : tiling;
  if (!divided || divided->phases.size() != 1 || !divided->expansions.empty())
    return;
  Phase &phase = divided->phases.front();
  if (phase.axes.size() < 2 || phase.seams || !phase.registerTiles.empty())
    return;
  // Only tiles without a skew stay the same however they are divided.
  const bool mayFold =
      !blocks && llvm::all_of(phase.axes, [](const TileAxis &axis) { return axis.skew == 0; });
  if (!llvm::all_of(context.facts.sharings, [&](const analysis::Sharing &sharing) {
        return isWorkSpace(sharing) ||
               (mayFold && sharing.role == analysis::Role::Reduction && sharing.isScalar);
      })) {
    context.facts.footprint = {{}, "its tiles have results to merge"};
    return;
  }

  const TileAxis &first = phase.axes[0];
  const TileAxis &second = phase.axes[1];
  const Poly start = second.first + first.first * second.skew;
  const analysis::Frame frame(nest, {first.positions, second.positions},
                              {first.first, first.last - first.first + 1, start,
                               second.last + first.last * second.skew - start + 1});
  context.facts.footprint = findFootprint(roots, *version.loop, frame, context);
  phase.axes[0].division = runtime::Divided;
  phase.axes[1].division = runtime::DividedToo;
  if (blocks)
    tiling = std::move(blocks);
}

void distributeTiles(LoopPlan &plan, const analysis::CallGraph &graph) {
  for (LoopPlan &version : llvm::concat<LoopPlan>(plan.tiled, plan.fallbacks)) {
    const double minWork = version.minWork;
    if (LoopPlan distributed = version;
        borrowFootprint(distributed, plan) && planDistribution(distributed, graph))
      version = std::move(distributed);
    else if (!version.facts->footprint || version.facts->footprint->obstacle.empty())
      version.facts->footprint = {{}, "ranks cannot divide its tiles"};
    version.minWork = minWork;
    if (plan.spreadWork && plan.minWork < *plan.spreadWork)
      version.minWork *= StridingDiscount;
  }
  llvm::copy_if(plan.tiled, std::back_inserter(plan.blocks), [&](const LoopPlan &version) {
    // Each version would walk the pointers again.
    return version.isForBlocks && version.spreadWork && plan.spreadWork &&
           !hasRows(*version.facts->footprint);
  });
  std::erase_if(plan.tiled, [&](const LoopPlan &version) {
    return version.isForBlocks || (plan.spreadWork && !version.spreadWork &&
                                   llvm::all_of(version.tiling->phases, [](const Phase &phase) {
                                     return phase.registerTiles.empty();
                                   }));
  });
}

bool hasRows(const analysis::Footprint &footprint) {
  return llvm::any_of(footprint.regions, [](const Box &region) {
    return llvm::any_of(region.spans,
                        [](const Span &span) { return span.stride == analysis::RowStride; });
  });
}

bool isBetterThanInnerLoops(const LoopPlan &version) {
  // With a skew it runs time steps together, and each rank would get to its part late.
  return version.spreadWork &&
         llvm::all_of(version.tiling->phases.front().axes,
                      [](const TileAxis &axis) { return axis.division == 0 || axis.skew == 0; });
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
