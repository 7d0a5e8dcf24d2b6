#include "plan/nests/restructure.h"

#include "plan/nests/strategies.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

constexpr std::ptrdiff_t MostUnits = 48;

Restructuring choose(PhaseMaker &maker, Head head, const ir::Variable *stops) {
  if (head == Head::Sequence)
    return tileAsChain(maker, true, stops);
  if (head == Head::Lockstep)
    return {tileInLockstep(maker)};
  Restructuring result{.tiling = tileForRegisters(maker)};
  if (head == Head::Parallel) {
    Phase whole{.units = {maker.all.begin(), maker.all.end()}};
    maker.addInterchanges(whole);
    if (!whole.interchanges.empty())
      result.ofChunks = maker.makeTiling({whole});
    return result;
  }
  const Phase whole = maker.makePipeline(maker.all, {});
  result.isPipeline = whole.axes.size() > 1;
  if (!result.tiling)
    result.tiling = result.isPipeline ? judgePipeline(maker, whole)
                    : maker.localizes ? tileAsChain(maker, false, nullptr).tiling
                                      : std::nullopt;
  if (!result.tiling && !result.isPipeline)
    result.tiling = splitOff(maker);
  return result;
}

} // namespace

Restructuring restructure(analysis::Nest &nest, Head head, const ir::Variable *stops, bool isForced,
                          bool localizes) {
  const std::vector<analysis::Unit> &units = nest.structure().units;
  const auto apart = llvm::count_if(units, [](const auto &unit) { return unit.standsApart; });
  if (units.empty() || std::max(std::ssize(units) - apart, apart) > MostUnits)
    return {};
  PhaseMaker maker(nest, isForced, localizes);
  Restructuring result = choose(maker, head, stops);
  if (result.tiling && llvm::is_contained(result.tiling->conditions, Poly(0)))
    result.tiling.reset();
  return result;
}

} // namespace quern::plan
