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

/// The axes are the outermost loop, the two directions and the stages.
std::optional<Phase> makeChain(PhaseMaker &maker, const analysis::Chain &chain) {
  const UnitId lead = maker.all.front();
  analysis::Positions steps;
  for (const UnitId id : maker.all)
    steps[id] = maker.nest.coordinate(0) * (maker.structure.loops.front().step > 0 ? 1 : -1);
  Phase phase{.units = {maker.all.begin(), maker.all.end()},
              .streams = true,
              .seams = Seams{chain.seam, chain.ends}};
  for (const analysis::Positions &positions : {steps, chain.rising, chain.falling, chain.stages}) {
    auto axis = maker.makeAxis({positions}, lead, phase.axes.empty() ? nullptr : &phase.axes[0]);
    if (!axis)
      return std::nullopt;
    phase.axes.push_back(std::move(*axis));
  }
  TileAxis &rising = phase.axes[1];
  if (maker.cutsRuns(rising, lead)) {
    rising.least = ShortRun;
    rising.grain = ShortestStrip;
  }
  for (const UnitId id : maker.all) {
    rising.positions.try_emplace(id, rising.last + steps[id] * rising.skew);
    phase.axes[2].positions.try_emplace(id, 0);
  }
  if (chain.ends == 0)
    phase.axes.pop_back();
  return phase;
}

} // namespace

Restructuring tileAsChain(PhaseMaker &maker, bool isSequence) {
  const UnitId lead = maker.all.front();
  const bool reuses = isSequence ? loopsShareArray(maker.nest) : maker.reusesData(lead);
  const Poly bytes = bytesPerIteration(maker.nest, maker.all);
  const std::int64_t leastBytes = 2 * maker.target.secondCache;
  const bool gainsNothing =
      !reuses || (!maker.isForced && bytes.constant().value_or(leastBytes) < leastBytes);
  if (gainsNothing || (!maker.isForced && maker.facts.cost.uneven) ||
      llvm::any_of(maker.all, [&](UnitId id) {
        return maker.nest.unit(id).drawsRandom || maker.hasInnerRegisterTile(id);
      }))
    return {.linesUp = gainsNothing};
  for (std::size_t level = 1; level < maker.nest.unit(lead).loops.size(); ++level) {
    const auto found = findChain(maker.nest, lead, level);
    auto phase =
        found && maker.shareOf(llvm::to_vector_of<UnitId>(llvm::make_first_range(found->rising))) >=
                     (maker.isForced ? 0 : LeastChainedShare)
            ? makeChain(maker, *found)
            : std::nullopt;
    if (!phase)
      continue;
    phase->bytes = bytes;
    if (isSequence)
      phase->seams->halo = contractArrays(maker.nest, *found);
    maker.addInterchanges(*phase);
    Tiling tiling = maker.makeTiling({*phase});
    const TileAxis &rising = phase->axes[1];
    maker.require(bytes, leastBytes, tiling);
    maker.require(
        rising.last - rising.first + 1,
        LeastRowsPerSeam * (found->seam + found->ends + phase->seams->halo + rising.least), tiling);
    return {std::move(tiling)};
  }
  return {};
}

} // namespace quern::plan
