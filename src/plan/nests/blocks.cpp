#include "plan/nests/blocks.h"

#include "plan/nests/phases.h"

namespace quern::plan {

std::optional<Tiling> tileInBlocks(analysis::Nest &nest) {
  constexpr std::size_t MostUnits = 48;
  if (nest.structure().units.size() > MostUnits)
    return std::nullopt;
  PhaseMaker maker(nest, false, false);
  Phase phase = maker.makePipeline(maker.all, {});
  if (phase.axes.size() < 2 || !phase.axes[0].isIndependent || !phase.axes[1].isIndependent)
    return std::nullopt;
  phase.axes.resize(2);
  Tiling tiling = maker.makeTiling({phase});
  tiling.workFactor = 1;
  return tiling;
}

} // namespace quern::plan
