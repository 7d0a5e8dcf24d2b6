#include "plan/nests/strategies.h"

#include "analysis/nests/accesses.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

using analysis::Motion;

/// With more of the work than this in units without a parallel loop, a pipeline beats inner loops.
constexpr double LeastSerialShare = 0.15;
/// The length of runs that overlap, and how many must follow each other for that.
constexpr std::int64_t OverlappedRun = 4;
constexpr std::int64_t OverlappedRuns = 16;
constexpr std::int64_t LeastRows = 4;
constexpr std::int64_t LeastSteps = 8;

/// Where the innermost loop waits on a recurrence, short runs of it let the next run start early.
void overlapRecurrence(PhaseMaker &maker, Phase &phase, UnitId lead) {
  const std::vector<analysis::LoopId> &loops = maker.nest.unit(lead).loops;
  TileAxis &innermost = phase.axes.back();
  if (!phase.interchanges.empty() || innermost.isIndependent ||
      maker.levelOf(innermost.positions, lead) + 1 != loops.size() ||
      !waitsOnRecurrence(maker.nest, lead) ||
      llvm::none_of(findReferences(maker.nest, loops.back()),
                    [](const analysis::Reference &reference) {
                      return reference.writes && reference.motions.back() != Motion::Still;
                    }))
    return;
  innermost.run = OverlappedRun;
  TileAxis &around = phase.axes[phase.axes.size() - 2];
  around.least = std::max(around.least, OverlappedRuns);
}

} // namespace

std::optional<Tiling> judgePipeline(PhaseMaker &maker, Phase phase) {
  const UnitId lead = maker.all.front();
  if (maker.hasInnerRegisterTile(lead))
    return std::nullopt;
  const auto rows = llvm::drop_begin(phase.axes, phase.streams ? 1 : 0);
  const bool reuses = maker.localizes && phase.streams && maker.reusesData(lead);
  const bool addsThreads =
      maker.serialShare() > LeastSerialShare ||
      llvm::any_of(rows, [](const TileAxis &axis) { return axis.isIndependent; });
  if (!(maker.isForced && maker.localizes) && !reuses && !addsThreads)
    return std::nullopt;
  if (reuses)
    phase.bytes = bytesPerIteration(maker.nest, maker.all);
  maker.addInterchanges(phase);
  overlapRecurrence(maker, phase, lead);
  Tiling tiling = maker.makeTiling({phase});
  Poly mostRows = 1;
  for (const TileAxis &axis : rows)
    mostRows =
        mostRows * maker.values.max(maker.values.floor(axis.last - axis.first + 1, axis.least), 1);
  maker.require(mostRows, LeastRows, tiling);
  if (phase.streams)
    maker.require(phase.axes[0].last - phase.axes[0].first + 1, LeastSteps, tiling);
  if (!addsThreads && phase.interchanges.empty())
    maker.require(phase.bytes, 2 * maker.target.secondCache, tiling);
  return tiling;
}

} // namespace quern::plan
