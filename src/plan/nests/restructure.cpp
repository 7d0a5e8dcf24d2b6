#include "plan/nests/restructure.h"

#include "analysis/nests/accesses.h"
#include "analysis/nests/contraction.h"
#include "plan/nests/interchange.h"
#include "plan/nests/registers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetOperations.h>

namespace quern::plan {
namespace {

using analysis::Band;
using analysis::Motion;
using analysis::Nest;
using Units = std::vector<UnitId>;

constexpr std::size_t MostUnits = 48;
constexpr std::int64_t MostExpandedBytes = std::int64_t{1} << 28;
/// A register tile needs this many iterations of each of its loops to pay for packing.
constexpr std::int64_t LeastBlockSide = 12;
/// With more of the work than this in units without a parallel loop, a pipeline beats inner loops.
constexpr double LeastSerialShare = 0.15;
/// Splitting must leave this much of the work parallel, and this many operations in an iteration
/// for each value that goes through memory.
constexpr double LeastParallelShare = 0.6;
constexpr double WorkPerExpansion = 30;
// The least sides along which memory is walked in order: where there is no other axis to cut, and
// where there is.
constexpr std::int64_t ShortRun = 64;
constexpr std::int64_t LongRun = 512;
/// A skewed row of tiles takes in new data at each step, and must be this much longer than that.
constexpr std::int64_t SidePerSkew = 4;
/// The length of runs that overlap, and how many must follow each other for that.
constexpr std::int64_t OverlappedRun = 4;
constexpr std::int64_t OverlappedRuns = 16;
/// What is at the ends of a chain runs on one thread, and a chain must be much longer than its
/// seams.
constexpr double LeastChainedShare = 0.97;
constexpr std::int64_t LeastRowsPerSeam = 12;
constexpr std::int64_t LeastRows = 4;
constexpr std::int64_t LeastSteps = 8;

class Planner {
public:
  Planner(Nest &nest, bool isForced)
      : nest_(nest), values_(nest.values()), structure_(nest.structure()),
        facts_(nest.context().facts), source_(*structure_.loops.front().procedure->source),
        target_(targetOf(source_)), isForced_(isForced),
        all_(heaviestFirst(llvm::to_vector(llvm::seq(structure_.units.size())))) {}

  Restructuring run(Head head) {
    if (head == Head::Sequence)
      return {.tiling = chain(true), .linesUp = hasNothingToChain_};
    Restructuring result{.tiling = tileForRegisters()};
    if (head == Head::Parallel) {
      Phase whole{.units = {all_.begin(), all_.end()}};
      addInterchanges(whole);
      if (!whole.interchanges.empty())
        result.ofChunks = makeTiling({whole});
      return result;
    }
    const Phase whole = makePipeline(all_, {});
    result.isPipeline = whole.axes.size() > 1;
    if (!result.tiling && result.isPipeline)
      result.tiling = judgePipeline(whole);
    if (!result.tiling && !result.isPipeline)
      result.tiling = chain(false);
    if (!result.tiling && !result.isPipeline)
      result.tiling = split();
    return result;
  }

private:
  [[nodiscard]] Units heaviestFirst(llvm::ArrayRef<UnitId> units) const {
    Units sorted = units.vec();
    std::ranges::sort(sorted, std::greater(), [&](UnitId id) {
      return std::tuple(nest_.unit(id).loops.size(), nest_.unit(id).weight, id);
    });
    return sorted;
  }

  template <typename Range> [[nodiscard]] double shareOf(const Range &units) const {
    double part = 0;
    double total = 0;
    for (const auto [id, unit] : llvm::enumerate(structure_.units)) {
      part += llvm::is_contained(units, id) ? unit.weight : 0;
      total += unit.weight;
    }
    return total > 0 ? part / total : 0;
  }

  [[nodiscard]] Tiling makeTiling(std::vector<Phase> phases) const {
    return {structure_, nest_.coordinates(), std::move(phases), {}, target_.secondCache / 2};
  }

  void require(const Poly &value, std::int64_t least, Tiling &tiling) const {
    if (!isForced_)
      tiling.conditions.push_back(values_.atLeast(value, least));
  }

  /// The deepest level whose coordinate the position of the unit has.
  [[nodiscard]] std::size_t levelOf(const analysis::Positions &positions, UnitId id) const {
    std::size_t level = nest_.unit(id).loops.size() - 1;
    while (level > 0 && analysis::factorOf(positions.at(id), nest_.coordinates()[level]) == 0)
      --level;
    return level;
  }

  /// Gives nothing if the positions have no bounds. `stream` is an axis that it may drift along.
  std::optional<TileAxis> makeAxis(const analysis::Partition &partition, UnitId lead,
                                   const TileAxis *stream) {
    TileAxis axis{partition.positions, nest_.loop(lead, levelOf(partition.positions, lead)).index(),
                  partition.isIndependent};
    const analysis::AtomId outermost = nest_.coordinates().front();
    if (stream != nullptr && levelOf(stream->positions, lead) == 0)
      axis.skew =
          std::max<std::int64_t>(analysis::factorOf(axis.positions.at(lead), outermost) /
                                     analysis::factorOf(stream->positions.at(lead), outermost),
                                 0);
    for (const auto &[id, position] : axis.positions) {
      const auto [lower, upper] = nest_.range(
          id, axis.skew > 0 ? position - stream->positions.at(id) * axis.skew : position);
      if (!lower || !upper)
        return std::nullopt;
      const bool isFirst = id == axis.positions.begin()->first;
      axis.first = isFirst ? *lower : values_.min(axis.first, *lower);
      axis.last = isFirst ? *upper : values_.max(axis.last, *upper);
    }
    axis.low = *values_.unknown(0).atom();
    axis.high = *values_.unknown(0).atom();
    return axis;
  }

  /// Whether cutting the axis shortens the runs in which the unit walks memory.
  bool cutsRuns(const TileAxis &axis, UnitId id) {
    const std::size_t level = levelOf(axis.positions, id);
    return level + 1 == nest_.unit(id).loops.size() ||
           llvm::any_of(findReferences(nest_, nest_.unit(id).loops.back()),
                        [&](const analysis::Reference &reference) {
                          return reference.writes && reference.motions[level] == Motion::Near;
                        });
  }

  /// A tile must hold whole strips.
  void addInterchanges(Phase &phase) {
    phase.interchanges = chooseInterchanges(nest_, phase, source_.fastMath);
    for (const Interchange &interchange : phase.interchanges)
      for (TileAxis &axis : phase.axes)
        if (llvm::any_of(phase.units, [&](UnitId id) {
              return nest_.unit(id).loops[levelOf(axis.positions, id)] == interchange.loop;
            })) {
          axis.grain = ShortestStrip;
          axis.least = std::max(axis.least, interchange.isUnrolled ? 2 * ShortestStrip : ShortRun);
        }
  }

  Band bandOf(const Units &units, const std::set<WebId> &expanded) {
    const bool draws = llvm::any_of(units, [&](UnitId id) { return nest_.unit(id).drawsRandom; });
    return draws ? Band{} : findBand(nest_, units, expanded);
  }

  /// Where the innermost loop waits on a recurrence, short runs of it let the next run start early.
  void overlapRecurrence(Phase &phase, UnitId lead) {
    const std::vector<analysis::LoopId> &loops = nest_.unit(lead).loops;
    TileAxis &innermost = phase.axes.back();
    if (!phase.interchanges.empty() || innermost.isIndependent ||
        levelOf(innermost.positions, lead) + 1 != loops.size() || !waitsOnRecurrence(nest_, lead) ||
        llvm::none_of(findReferences(nest_, loops.back()),
                      [](const analysis::Reference &reference) {
                        return reference.writes && reference.motions.back() != Motion::Still;
                      }))
      return;
    innermost.run = OverlappedRun;
    TileAxis &around = phase.axes[phase.axes.size() - 2];
    around.least = std::max(around.least, OverlappedRuns);
  }

  Phase makePipeline(const Units &units, const std::set<WebId> &expanded) {
    Phase phase{.units = {units.begin(), units.end()}, .share = shareOf(units)};
    for (const analysis::Partition &partition : bandOf(units, expanded))
      if (auto axis =
              makeAxis(partition, units.front(), phase.axes.empty() ? nullptr : &phase.axes[0]))
        phase.axes.push_back(std::move(*axis));
    phase.streams = !phase.axes.empty() && !phase.axes.front().isIndependent;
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

  /// Whether an iteration of the outermost loop works on what the one before has just used.
  bool reusesData(UnitId id) {
    return llvm::any_of(findReferences(nest_, nest_.unit(id).loops.back()),
                        [](const analysis::Reference &reference) {
                          return reference.writes && reference.motions.front() == Motion::Still;
                        });
  }

  /// The part of the work that no loop inside the outermost can run in parallel.
  double serialShare() {
    Units serial = all_;
    std::erase_if(serial, [&](UnitId id) {
      const std::vector<analysis::LoopId> &loops = nest_.unit(id).loops;
      return llvm::any_of(llvm::seq<std::size_t>(1, loops.size()), [&](std::size_t level) {
        return llvm::none_of(nest_.dependences(), [&](const analysis::NestDependence &dependence) {
          return dependence.carrier == level &&
                 nest_.unit(dependence.from).loops[level] == loops[level];
        });
      });
    });
    return shareOf(serial);
  }

  /// Such a loop gains more from that than from anything that is done around it.
  bool hasInnerRegisterTile(UnitId id) {
    const std::size_t levels = nest_.unit(id).loops.size();
    return !isForced_ && levels > 3 && findRegisterTile(nest_, id, levels - 3, target_);
  }

  /// The axes are the outermost loop, the two directions and the stages.
  std::optional<Phase> makeChain(const analysis::Chain &chain) {
    const UnitId lead = all_.front();
    analysis::Positions steps;
    for (const UnitId id : all_)
      steps[id] = nest_.coordinate(0) * (structure_.loops.front().step > 0 ? 1 : -1);
    Phase phase{.units = {all_.begin(), all_.end()},
                .streams = true,
                .seams = Seams{chain.seam, chain.ends}};
    for (const analysis::Positions &positions :
         {steps, chain.rising, chain.falling, chain.stages}) {
      auto axis = makeAxis({positions}, lead, phase.axes.empty() ? nullptr : &phase.axes[0]);
      if (!axis)
        return std::nullopt;
      phase.axes.push_back(std::move(*axis));
    }
    TileAxis &rising = phase.axes[1];
    if (cutsRuns(rising, lead)) {
      rising.least = ShortRun;
      rising.grain = ShortestStrip;
    }
    for (const UnitId id : all_) {
      rising.positions.try_emplace(id, rising.last + steps[id] * rising.skew);
      phase.axes[2].positions.try_emplace(id, 0);
    }
    if (chain.ends == 0)
      phase.axes.pop_back();
    return phase;
  }

  /// Runs loops that share arrays one part at a time, for several steps if they are in a time loop.
  std::optional<Tiling> chain(bool isSequence) {
    const UnitId lead = all_.front();
    const bool reuses = isSequence ? loopsShareArray(nest_) : reusesData(lead);
    const Poly bytes = bytesPerIteration(nest_, all_);
    const std::int64_t leastBytes = 2 * target_.secondCache;
    hasNothingToChain_ =
        !reuses || (!isForced_ && bytes.constant().value_or(leastBytes) < leastBytes);
    if (hasNothingToChain_ || (!isForced_ && facts_.cost.uneven) ||
        llvm::any_of(all_, [&](UnitId id) {
          return nest_.unit(id).drawsRandom || hasInnerRegisterTile(id);
        }))
      return std::nullopt;
    for (std::size_t level = 1; level < nest_.unit(lead).loops.size(); ++level) {
      const auto found = findChain(nest_, lead, level);
      auto phase = found && shareOf(llvm::make_first_range(found->rising)) >=
                                (isForced_ ? 0 : LeastChainedShare)
                       ? makeChain(*found)
                       : std::nullopt;
      if (!phase)
        continue;
      phase->bytes = bytes;
      if (isSequence)
        phase->seams->halo = contractArrays(nest_, *found);
      addInterchanges(*phase);
      Tiling tiling = makeTiling({*phase});
      const TileAxis &rising = phase->axes[1];
      require(bytes, leastBytes, tiling);
      require(rising.last - rising.first + 1,
              LeastRowsPerSeam * (found->seam + found->ends + phase->seams->halo + rising.least),
              tiling);
      return tiling;
    }
    return std::nullopt;
  }

  std::optional<Tiling> judgePipeline(Phase phase) {
    const UnitId lead = all_.front();
    if (hasInnerRegisterTile(lead))
      return std::nullopt;
    const auto rows = llvm::drop_begin(phase.axes, phase.streams ? 1 : 0);
    const bool reuses = phase.streams && reusesData(lead);
    const bool addsThreads =
        serialShare() > LeastSerialShare ||
        llvm::any_of(rows, [](const TileAxis &axis) { return axis.isIndependent; });
    if (!isForced_ && !reuses && !addsThreads)
      return std::nullopt;
    if (reuses)
      phase.bytes = bytesPerIteration(nest_, all_);
    addInterchanges(phase);
    overlapRecurrence(phase, lead);
    Tiling tiling = makeTiling({phase});
    Poly mostRows = 1;
    for (const TileAxis &axis : rows)
      mostRows = mostRows * values_.max(values_.floor(axis.last - axis.first + 1, axis.least), 1);
    require(mostRows, LeastRows, tiling);
    if (phase.streams)
      require(phase.axes[0].last - phase.axes[0].first + 1, LeastSteps, tiling);
    if (!addsThreads && phase.interchanges.empty())
      require(phase.bytes, 2 * target_.secondCache, tiling);
    return tiling;
  }

  /// A phase that gets what threads it can from the outermost independent axis, or a pipeline.
  Phase makePlainPhase(const Units &units, const std::set<WebId> &expanded) {
    Phase phase = makePipeline(heaviestFirst(units), expanded);
    if (phase.axes.size() == 1 && phase.streams)
      phase = {.units = phase.units, .share = phase.share};
    if (!phase.streams && !phase.axes.empty())
      phase.axes.resize(1);
    addInterchanges(phase);
    return phase;
  }

  /// Neighbours run as one phase where that loses no threads.
  void addPlainPhase(const Units &units, const std::set<WebId> &expanded,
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

  std::optional<Phase> makeRegisterPhase(const Units &units, const std::set<WebId> &expanded,
                                         const std::map<UnitId, RegisterTile> &tiles) {
    const Units sorted = heaviestFirst(units);
    const UnitId lead = sorted.front();
    if (!tiles.contains(lead))
      return std::nullopt;
    Phase phase{.units = {units.begin(), units.end()}, .streams = true, .share = shareOf(units)};
    for (const analysis::Partition &partition : bandOf(sorted, expanded))
      if (auto axis = makeAxis(partition, lead, nullptr)) {
        const bool isDepth = levelOf(axis->positions, lead) == tiles.at(lead).depth;
        phase.axes.insert(isDepth ? phase.axes.begin() : phase.axes.end(), std::move(*axis));
      }
    for (const UnitId id : sorted)
      if (tiles.contains(id) && !fitRegisterTile(nest_, tiles.at(id), target_, phase) && id == lead)
        return std::nullopt;
    return phase;
  }

  /// Returns false if the loops of some scope have no bounds.
  bool addExpansions(const std::set<WebId> &expanded, Tiling &tiling) {
    for (const WebId id : expanded) {
      const analysis::Web &web = structure_.webs[id];
      Expansion expansion{id};
      Poly size = web.variable->type.bytes;
      for (const analysis::LoopId loop : structure_.loops[web.scope].path) {
        const analysis::Step &step = *nest_.skeleton().loops[loop];
        analysis::Step inside{step.guard, step.counters};
        inside.counters.push_back(*step.counter);
        const auto [lower, upper] = nest_.domains().range(
            inside, step.first + step.stride * Poly::of(*step.counter), false);
        if (!lower || !upper)
          return false;
        expansion.ranges.emplace_back(*lower, values_.max(*upper - *lower + 1, 1));
        // Each factor is tested before it is multiplied, so that nothing overflows.
        for (const Poly &part :
             {expansion.ranges.back().second, size = size * expansion.ranges.back().second})
          tiling.conditions.push_back(values_.atLeast(MostExpandedBytes, part));
      }
      tiling.expansions.push_back(std::move(expansion));
    }
    return true;
  }

  [[nodiscard]] bool isExpandable(WebId id) const {
    const analysis::Web &web = structure_.webs[id];
    return !web.isRepeated && web.isReplaceable &&
           web.variable->storage->owner == structure_.loops.front().procedure;
  }

  std::optional<Tiling> tileForRegisters() {
    std::map<UnitId, RegisterTile> tiles;
    std::set<WebId> expanded;
    for (const UnitId id : all_) {
      const std::size_t levels = nest_.unit(id).loops.size();
      auto tile = findRegisterTile(nest_, id, 0, target_);

      if (!tile || nest_.loop(id, levels - 1).procedure != structure_.loops.front().procedure)
        continue;
      tiles.emplace(id, std::move(*tile));
      llvm::copy_if(nest_.unit(id).webs, std::inserter(expanded, expanded.end()),
                    [&](WebId web) { return isExpandable(web); });
    }
    // A tile that is halved would have two partial results.
    if (!tiles.contains(all_.front()) || llvm::any_of(facts_.sharings, [](const auto &sharing) {
          return sharing.role == analysis::Role::Reduction;
        }))
      return std::nullopt;

    Tiling tiling = makeTiling({});
    for (const Units &component : findComponents(nest_, expanded))
      if (auto phase = makeRegisterPhase(component, expanded, tiles))
        tiling.phases.push_back(std::move(*phase));
      else if (llvm::is_contained(component, all_.front()))
        return std::nullopt;
      else
        addPlainPhase(component, expanded, tiling.phases);
    const RegisterTile &lead = tiles.at(all_.front());
    for (const std::size_t level : {lead.row, lead.column, lead.depth})
      if (const auto [lower, upper] = nest_.range(lead.unit, nest_.coordinate(level));
          lower && upper)
        require(*upper - *lower + 1, LeastBlockSide, tiling);
    return addExpansions(expanded, tiling) ? std::optional(std::move(tiling)) : std::nullopt;
  }

  /// Runs the statements that must stay sequential apart from the rest.
  std::optional<Tiling> split() {
    if (all_.size() < 2 || (!isForced_ && serialShare() < LeastParallelShare))
      return std::nullopt;
    std::set<WebId> expanded;
    for (const WebId id : llvm::seq(structure_.webs.size()))
      if (isExpandable(id) && structure_.webs[id].scope == 0)
        expanded.insert(id);
    Tiling tiling = makeTiling({});
    for (const Units &component : findComponents(nest_, expanded))
      addPlainPhase(component, expanded, tiling.phases);

    double share = 0;
    double operations = 0;
    for (const Phase &phase : tiling.phases)
      if (!phase.axes.empty()) {
        share += phase.share;
        for (const UnitId id : phase.units)
          operations += nest_.unit(id).weight;
      }
    const bool pays =
        share >= LeastParallelShare &&
        operations >=
            WorkPerExpansion * static_cast<double>(std::max<std::size_t>(expanded.size(), 1));
    return (isForced_ ? share > 0 : pays) && addExpansions(expanded, tiling)
               ? std::optional(std::move(tiling))
               : std::nullopt;
  }

  Nest &nest_;
  analysis::Values &values_;
  const analysis::Structure &structure_;
  const analysis::LoopFacts &facts_;
  const ir::Source &source_;
  Target target_;
  bool isForced_;
  /// The first leads.
  Units all_;
  bool hasNothingToChain_ = false;
};

} // namespace

Restructuring restructure(Nest &nest, Head head, bool isForced) {
  const std::size_t units = nest.structure().units.size();
  if (units == 0 || units > MostUnits)
    return {};
  Restructuring result = Planner(nest, isForced).run(head);
  if (result.tiling && llvm::is_contained(result.tiling->conditions, Poly(0)))
    result.tiling.reset();
  return result;
}

} // namespace quern::plan
