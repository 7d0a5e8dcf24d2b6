#include "plan/nests/strategies.h"

#include "plan/nests/registers.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

/// A register tile needs this many iterations of each of its loops to pay for packing.
constexpr std::int64_t LeastBlockSide = 12;
/// Where tiles are halved, most of a small nest lies in the parts that are no blocks.
constexpr std::int64_t LeastHalvedSide = 128;
/// Likewise, if the original's innermost loop already runs along vectors.
constexpr std::int64_t LeastHalvedVectorSide = 320;

std::int64_t leastSide(const RegisterTile &lead, const Tiling &tiling) {
  const bool isHalved = llvm::any_of(tiling.phases, [&](const Phase &phase) {
    return phase.units.contains(lead.unit) &&
           llvm::any_of(phase.axes, [](const TileAxis &axis) { return axis.splits; });
  });
  if (!isHalved)
    return LeastBlockSide;
  return lead.row > std::max(lead.column, lead.depth) ? LeastHalvedVectorSide : LeastHalvedSide;
}

std::optional<Phase> makeRegisterPhase(PhaseMaker &maker, const Units &units,
                                       const std::set<WebId> &expanded,
                                       const std::map<UnitId, RegisterTile> &tiles) {
  const Units sorted = maker.heaviestFirst(units);
  const UnitId lead = sorted.front();
  if (!tiles.contains(lead))
    return std::nullopt;
  Phase phase{
      .units = {units.begin(), units.end()}, .streams = true, .share = maker.shareOf(units)};
  for (const analysis::Partition &partition : maker.bandOf(sorted, expanded))
    if (auto axis = maker.makeAxis(partition, lead, nullptr)) {
      const bool isDepth = maker.levelOf(axis->positions, lead) == tiles.at(lead).depth;
      phase.axes.insert(isDepth ? phase.axes.begin() : phase.axes.end(), std::move(*axis));
    }
  for (const UnitId id : sorted)
    if (tiles.contains(id) && !fitRegisterTile(maker.nest, tiles.at(id), maker.target, phase) &&
        id == lead)
      return std::nullopt;
  return phase;
}

} // namespace

std::optional<Tiling> tileForRegisters(PhaseMaker &maker) {
  std::map<UnitId, RegisterTile> tiles;
  std::set<WebId> expanded;
  for (const UnitId id : maker.all) {
    const std::size_t levels = maker.nest.unit(id).loops.size();
    auto tile = findRegisterTile(maker.nest, id, 0, maker.target);

    if (!tile ||
        maker.nest.loop(id, levels - 1).procedure != maker.structure.loops.front().procedure)
      continue;
    tiles.emplace(id, std::move(*tile));
    llvm::copy_if(maker.nest.unit(id).webs, std::inserter(expanded, expanded.end()),
                  [&](WebId web) { return maker.isExpandable(web); });
  }
  // A tile that is halved would have two partial results.
  if (!tiles.contains(maker.all.front()) ||
      llvm::any_of(maker.facts.sharings,
                   [](const auto &sharing) { return sharing.role == analysis::Role::Reduction; }))
    return std::nullopt;

  Tiling tiling = maker.makeTiling({});
  for (const Units &component : findComponents(maker.nest, expanded))
    if (auto phase = makeRegisterPhase(maker, component, expanded, tiles))
      tiling.phases.push_back(std::move(*phase));
    else if (llvm::is_contained(component, maker.all.front()))
      return std::nullopt;
    else
      maker.addPlainPhase(component, expanded, tiling.phases);
  const RegisterTile &lead = tiles.at(maker.all.front());
  for (const std::size_t level : {lead.row, lead.column, lead.depth})
    if (const auto [lower, upper] = maker.nest.range(lead.unit, maker.nest.coordinate(level));
        lower && upper)
      maker.require(*upper - *lower + 1, leastSide(lead, tiling), tiling);
  return maker.addExpansions(expanded, tiling) ? std::optional(std::move(tiling)) : std::nullopt;
}

} // namespace quern::plan
