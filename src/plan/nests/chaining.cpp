#include "plan/nests/strategies.h"

#include "analysis/nests/accesses.h"
#include "analysis/nests/contraction.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

/// What is at the ends of a chain runs on one thread, and a chain must be much longer than its
/// seams.
constexpr double LeastChainedShare = 0.97;
constexpr std::int64_t LeastRowsPerSeam = 12;

/// Tiles that cut across the lines of their arrays are this wide, since they span all the lines.
constexpr std::int64_t NarrowestStrip = 40;

/// Whether the sweeps are bound by arithmetic and not by memory: their text is long, or in C data
/// chooses their elements, which makes a tile slower than the loops alone. Unless their chain
/// contracts an array, it gains nothing.
bool isHeavy(PhaseMaker &maker) {
  constexpr std::size_t MostAccesses = 1000;
  const analysis::Values &values = maker.nest.values();
  const auto isData = [&](analysis::AtomId id) {
    return values[id].kind == analysis::AtomKind::Unknown && values[id].depth > 2;
  };
  std::size_t accesses = 0;
  bool gathers = false;
  analysis::forEachStep(maker.nest.domains().trace().loop, [&](const analysis::Step &step) {
    accesses += step.accesses.size();
    for (const analysis::Access &access : step.accesses)
      gathers = gathers || values.anyAtom(access.place.offset(), isData);
  });
  return (gathers && maker.source.language == ir::Language::C) || accesses > MostAccesses;
}

/// The axes are the outermost loop, the two directions and the stages.
std::optional<Phase> makeChain(PhaseMaker &maker, const Units &units, const analysis::Chain &chain,
                               std::int64_t sampled) {
  const UnitId lead = units.front();
  analysis::Positions steps = maker.stepsOf(units);
  Phase phase{.units = {units.begin(), units.end()},
              .streams = true,
              .seams = Seams{.seam = chain.seam, .ends = chain.ends, .sampled = sampled}};
  for (const analysis::Positions &positions : {steps, chain.rising, chain.falling, chain.stages}) {
    auto axis = maker.makeAxis({positions}, lead, phase.axes.empty() ? nullptr : &phase.axes[0]);
    if (!axis)
      return std::nullopt;
    phase.axes.push_back(std::move(*axis));
  }
  TileAxis &rising = phase.axes[1];
  if (maker.cutsRuns(rising, lead)) {
    rising.isContiguous = maker.levelOf(rising.positions, lead) > 1;
    rising.least = rising.isContiguous ? NarrowestStrip : ShortRun;
    rising.grain = ShortestStrip;
  }
  for (const UnitId id : units) {
    rising.positions.try_emplace(id, rising.last + steps[id] * rising.skew);
    phase.axes[2].positions.try_emplace(id, 0);
  }
  if (chain.ends == 0 && sampled == 0)
    phase.axes.pop_back();
  return phase;
}

/// Puts the chain between phases for what runs aside.
Tiling surround(PhaseMaker &maker, Phase chain, const analysis::Asides &asides,
                const analysis::Sample &sample) {
  using runtime::PhaseRole;
  std::vector<Phase> phases{
      {.units = asides.before, .share = 0},
      std::move(chain),
      {.units = asides.after, .share = 0},
      {.units = sample.before, .share = 0, .role = PhaseRole::Prepares},
      {.units = sample.judged, .share = 0, .role = PhaseRole::Judges, .premises = sample.premises}};
  std::erase_if(phases, [](const Phase &phase) { return phase.units.empty(); });
  Tiling tiling = maker.makeTiling(std::move(phases));
  tiling.folds = asides.folds;
  for (const WebId web : asides.passed)
    tiling.expansions.push_back({web});
  return tiling;
}

std::optional<Tiling> chainAlong(std::size_t level, PhaseMaker &maker, const Units &units,
                                 const analysis::Asides *asides, const ir::Variable *stops,
                                 const Poly &bytes) {
  const auto found = findChain(maker.nest, units, level);
  if (!found || maker.shareOf(llvm::to_vector_of<UnitId>(llvm::make_first_range(found->rising))) <
                    (maker.isForced ? 0 : LeastChainedShare))
    return std::nullopt;
  const auto sample =
      stops != nullptr ? findSample(maker.nest, *found, *asides, *stops) : analysis::Sample{};
  auto phase = sample ? makeChain(maker, units, *found, sample->stages) : std::nullopt;
  if (!phase)
    return std::nullopt;
  analysis::Contraction contraction;
  if (asides != nullptr)
    contraction = contractArrays(maker.nest, *found, *asides);
  phase->bytes = bytes;
  phase->seams->halo = contraction.halo;
  maker.addInterchanges(*phase);
  // Fortran's compiler knows that different names are apart.
  if (maker.source.language == ir::Language::C)
    phase->vectorLoops = findVectorLoops(maker.nest);
  const TileAxis rising = phase->axes[1];
  if (rising.isContiguous) {
    std::set<const ir::Variable *> contracted;
    for (const analysis::Window &window : contraction.windows)
      contracted.insert(window.variable);
    phase->walks = findWalks(maker.nest, level, contracted);
  }
  Tiling tiling =
      surround(maker, std::move(*phase), asides ? *asides : analysis::Asides{}, *sample);
  // An array that stays as it is comes from memory in short pieces, which is slow.
  if (rising.isContiguous)
    maker.require(contraction.count * 2, countArrays(maker.nest, units) + 1, tiling);
  maker.require(bytes, 2 * maker.target.secondCache, tiling);
  maker.require(rising.last - rising.first + 1,
                LeastRowsPerSeam * (found->seam + found->ends + contraction.halo +
                                    rising.least / (rising.isContiguous ? 2 : 1)),
                tiling);
  if (llvm::is_contained(tiling.conditions, Poly(0)))
    return std::nullopt;
  maker.nest.context().require({analysis::TestKind::Guess, found->holds});
  tiling.windows = std::move(contraction.windows);
  llvm::append_range(maker.nest.context().facts.sharings, contraction.sharings);
  llvm::append_range(maker.nest.context().facts.tests, contraction.tests);
  return tiling;
}

} // namespace

Restructuring tileAsChain(PhaseMaker &maker, bool isSequence, const ir::Variable *stops) {
  const UnitId lead = maker.all.front();
  const bool reuses = isSequence ? loopsShareArray(maker.nest) : maker.reusesData(lead);
  const Poly bytes = bytesPerIteration(maker.nest, maker.all);
  const std::int64_t leastBytes = 2 * maker.target.secondCache;
  const bool gainsNothing =
      !reuses || (!maker.isForced && bytes.constant().value_or(leastBytes) < leastBytes);
  if (gainsNothing || (!maker.isForced && maker.facts.cost.uneven))
    return {.linesUp = gainsNothing};
  const auto asides = isSequence ? findAsides(maker.nest) : std::nullopt;
  if ((isSequence && !asides) || llvm::any_of(maker.all, [&](UnitId id) {
        return maker.nest.unit(id).drawsRandom || maker.hasInnerRegisterTile(id);
      }))
    return {};
  Units units = maker.all;
  std::erase_if(units, [&](UnitId id) { return asides && asides->contains(id); });
  for (std::size_t level = 1; level < maker.nest.unit(lead).loops.size(); ++level)
    if (auto tiling = chainAlong(level, maker, units, asides ? &*asides : nullptr, stops, bytes))
      return maker.isForced || !tiling->windows.empty() || !isHeavy(maker)
                 ? Restructuring{std::move(tiling)}
                 : Restructuring{.linesUp = true};
  return {};
}

} // namespace quern::plan
