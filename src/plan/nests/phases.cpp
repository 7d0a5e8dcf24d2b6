#include "plan/nests/phases.h"

#include "analysis/nests/accesses.h"
#include "plan/nests/interchange.h"
#include "plan/nests/registers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace quern::plan {
namespace {

using analysis::Band;
using analysis::Motion;

/// A pipeline must have many tiles to fill it, and each phase starts the threads anew.
constexpr double WorkFactor = 20;
constexpr std::int64_t MostExpandedBytes = std::int64_t{1} << 28;
/// As ShortRun, where there is another axis.
constexpr std::int64_t LongRun = 512;
/// A skewed row of tiles takes in new data at each step, and must be this much longer than that.
constexpr std::int64_t SidePerSkew = 4;

} // namespace

PhaseMaker::PhaseMaker(analysis::Nest &nest, bool isForced, bool localizes)
    : nest(nest), values(nest.values()), structure(nest.structure()), facts(nest.context().facts),
      source(*structure.loops.front().procedure->source), target(processorOf(source)),
      isForced(isForced), localizes(localizes),
      all(heaviestFirst(llvm::to_vector(llvm::seq(structure.units.size())))) {}

Units PhaseMaker::heaviestFirst(llvm::ArrayRef<UnitId> units) const {
  Units sorted = units.vec();
  std::ranges::sort(sorted, std::greater(), [&](UnitId id) {
    return std::tuple(nest.unit(id).loops.size(), nest.unit(id).weight, id);
  });
  return sorted;
}

double PhaseMaker::shareOf(llvm::ArrayRef<UnitId> units) const {
  double part = 0;
  double total = 0;
  for (const auto [id, unit] : llvm::enumerate(structure.units)) {
    part += llvm::is_contained(units, id) ? unit.weight : 0;
    total += unit.weight;
  }
  return total > 0 ? part / total : 0;
}

Tiling PhaseMaker::makeTiling(std::vector<Phase> phases) const {
  return {structure, nest.coordinates(), std::move(phases), {}, target.secondCache / 2, WorkFactor};
}

void PhaseMaker::require(const Poly &value, std::int64_t least, Tiling &tiling) const {
  if (!isForced)
    tiling.conditions.push_back(values.atLeast(value, least));
}

std::size_t PhaseMaker::levelOf(const analysis::Positions &positions, UnitId id) const {
  std::size_t level = nest.unit(id).loops.size() - 1;
  while (level > 0 && analysis::factorOf(positions.at(id), nest.coordinates()[level]) == 0)
    --level;
  return level;
}

analysis::Positions PhaseMaker::stepsOf(const Units &units) const {
  analysis::Positions steps;
  for (const UnitId id : units)
    steps[id] = nest.coordinate(0) * (structure.loops.front().step > 0 ? 1 : -1);
  return steps;
}

std::optional<TileAxis> PhaseMaker::makeAxis(const analysis::Partition &partition, UnitId lead,
                                             const TileAxis *stream) {
  TileAxis axis{partition.positions, nest.loop(lead, levelOf(partition.positions, lead)).index(),
                partition.isIndependent};
  const analysis::AtomId outermost = nest.coordinates().front();
  if (stream != nullptr && levelOf(stream->positions, lead) == 0)
    axis.skew =
        std::max<std::int64_t>(analysis::factorOf(axis.positions.at(lead), outermost) /
                                   analysis::factorOf(stream->positions.at(lead), outermost),
                               0);
  for (const auto &[id, position] : axis.positions) {
    const auto [lower, upper] =
        nest.range(id, axis.skew > 0 ? position - stream->positions.at(id) * axis.skew : position);
    if (!lower || !upper)
      return std::nullopt;
    const bool isFirst = id == axis.positions.begin()->first;
    axis.first = isFirst ? *lower : values.min(axis.first, *lower);
    axis.last = isFirst ? *upper : values.max(axis.last, *upper);
  }
  axis.low = *values.unknown(0).atom();
  axis.high = *values.unknown(0).atom();
  return axis;
}

bool PhaseMaker::cutsRuns(const TileAxis &axis, UnitId id) {
  const std::size_t level = levelOf(axis.positions, id);
  return level + 1 == nest.unit(id).loops.size() ||
         llvm::any_of(findReferences(nest, nest.unit(id).loops.back()),
                      [&](const analysis::Reference &reference) {
                        return reference.writes && reference.motions[level] == Motion::Near;
                      });
}

void PhaseMaker::addInterchanges(Phase &phase) {
  phase.interchanges = chooseInterchanges(nest, phase, source.fastMath);
  for (const Interchange &interchange : phase.interchanges)
    for (TileAxis &axis : phase.axes)
      if (llvm::any_of(phase.units, [&](UnitId id) {
            return nest.unit(id).loops[levelOf(axis.positions, id)] == interchange.loop;
          })) {
        axis.grain = ShortestStrip;
        axis.least = std::max(axis.least, interchange.isUnrolled ? 2 * ShortestStrip : ShortRun);
      }
}

Band PhaseMaker::bandOf(const Units &units, const std::set<WebId> &expanded) {
  const bool draws = llvm::any_of(units, [&](UnitId id) { return nest.unit(id).drawsRandom; });
  return draws ? Band{} : findBand(nest, units, expanded);
}

Phase PhaseMaker::makePipeline(const Units &units, const std::set<WebId> &expanded) {
  Phase phase{.units = {units.begin(), units.end()}, .share = shareOf(units)};
  for (const analysis::Partition &partition : bandOf(units, expanded))
    if (auto axis =
            makeAxis(partition, units.front(), phase.streams ? &phase.axes.front() : nullptr)) {
      phase.axes.push_back(std::move(*axis));
      phase.streams = !phase.axes.front().isIndependent;
    }
  for (TileAxis &axis : llvm::drop_begin(phase.axes, phase.streams ? 1 : 0)) {
    axis.least = std::max<std::int64_t>(axis.skew * SidePerSkew, axis.isIndependent ? 1 : 2);
    if (cutsRuns(axis, units.front())) {
      axis.isContiguous = phase.axes.size() == (phase.streams ? 2 : 1);
      axis.least = axis.isContiguous ? ShortRun : LongRun;
      axis.grain = ShortestStrip;
    }
  }
  return phase;
}

bool PhaseMaker::reusesData(UnitId id) {
  return llvm::any_of(findReferences(nest, nest.unit(id).loops.back()),
                      [](const analysis::Reference &reference) {
                        return reference.writes && reference.motions.front() == Motion::Still;
                      });
}

double PhaseMaker::serialShare() {
  Units serial = all;
  std::erase_if(serial, [&](UnitId id) {
    const std::vector<analysis::LoopId> &loops = nest.unit(id).loops;
    return llvm::any_of(llvm::seq<std::size_t>(1, loops.size()), [&](std::size_t level) {
      return llvm::none_of(nest.dependences(), [&](const analysis::NestDependence &dependence) {
        return dependence.carrier == level &&
               nest.unit(dependence.from).loops[level] == loops[level];
      });
    });
  });
  return shareOf(serial);
}

bool PhaseMaker::hasInnerRegisterTile(UnitId id) {
  const std::size_t levels = nest.unit(id).loops.size();
  return !isForced && levels > 3 && findRegisterTile(nest, id, levels - 3, target);
}

Phase PhaseMaker::makePlainPhase(const Units &units, const std::set<WebId> &expanded) {
  Phase phase = makePipeline(heaviestFirst(units), expanded);
  if (phase.axes.size() == 1 && phase.streams)
    phase = {.units = phase.units, .share = phase.share};
  if (!phase.streams && !phase.axes.empty())
    phase.axes.resize(1);
  addInterchanges(phase);
  return phase;
}

void PhaseMaker::addPlainPhase(const Units &units, const std::set<WebId> &expanded,
                               std::vector<Phase> &phases) {
  const auto isDoall = [](const Phase &phase) { return !phase.axes.empty() && !phase.streams; };
  Phase phase = makePlainPhase(units, expanded);
  if (!phases.empty() && phases.back().registerTiles.empty() &&
      isDoall(phases.back()) == isDoall(phase) && phases.back().streams == phase.streams) {
    Units both = units;
    llvm::append_range(both, phases.back().units);
    if (Phase fused = makePlainPhase(both, expanded);
        isDoall(fused) == isDoall(phase) && fused.streams == phase.streams) {
      phases.back() = std::move(fused);
      return;
    }
  }
  phases.push_back(std::move(phase));
}

bool PhaseMaker::addExpansions(const std::set<WebId> &expanded, Tiling &tiling) {
  for (const WebId id : expanded) {
    const analysis::Web &web = structure.webs[id];
    Expansion expansion{id};
    Poly size = web.variable->type.bytes;
    for (const analysis::LoopId loop : structure.loops[web.scope].path) {
      const analysis::Step &step = *nest.skeleton().loops[loop];
      analysis::Step inside{step.guard, step.counters};
      inside.counters.push_back(*step.counter);
      const auto [lower, upper] =
          nest.domains().range(inside, step.first + step.stride * Poly::of(*step.counter), false);
      if (!lower || !upper)
        return false;
      expansion.ranges.emplace_back(*lower, values.max(*upper - *lower + 1, 1));
      // Each factor is tested before it is multiplied, so that nothing overflows.
      for (const Poly &part :
           {expansion.ranges.back().second, size = size * expansion.ranges.back().second})
        tiling.conditions.push_back(values.atLeast(MostExpandedBytes, part));
    }
    tiling.expansions.push_back(std::move(expansion));
  }
  return true;
}

bool PhaseMaker::isExpandable(WebId id) const {
  const analysis::Web &web = structure.webs[id];
  return !web.isRepeated && web.isReplaceable &&
         web.variable->storage->owner == structure.loops.front().procedure;
}

} // namespace quern::plan
