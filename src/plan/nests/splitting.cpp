#include "plan/nests/strategies.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace quern::plan {
namespace {

/// Splitting must leave this much of the work parallel, and this many operations in an iteration
/// for each value that goes through memory.
constexpr double LeastParallelShare = 0.6;
constexpr double WorkPerExpansion = 30;

} // namespace

std::optional<Tiling> splitOff(PhaseMaker &maker) {
  if (maker.all.size() < 2 || (!maker.isForced && maker.serialShare() < LeastParallelShare))
    return std::nullopt;
  std::set<WebId> expanded;
  for (const WebId id : llvm::seq(maker.structure.webs.size()))
    if (maker.isExpandable(id) && maker.structure.webs[id].scope == 0)
      expanded.insert(id);
  Tiling tiling = maker.makeTiling({});
  for (const Units &component : findComponents(maker.nest, expanded))
    maker.addPlainPhase(component, expanded, tiling.phases);

  double share = 0;
  double operations = 0;
  for (const Phase &phase : tiling.phases)
    if (!phase.axes.empty()) {
      share += phase.share;
      for (const UnitId id : phase.units)
        operations += maker.nest.unit(id).weight;
    }
  const bool pays = share >= LeastParallelShare &&
                    operations >= WorkPerExpansion * static_cast<double>(
                                                         std::max<std::size_t>(expanded.size(), 1));
  return (maker.isForced ? share > 0 : pays) && maker.addExpansions(expanded, tiling)
             ? std::optional(std::move(tiling))
             : std::nullopt;
}

} // namespace quern::plan
