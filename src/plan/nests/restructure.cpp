#include "plan/nests/restructure.h"

#include "ir/walk.h"
#include "plan/nests/strategies.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace quern::plan {
namespace {

constexpr std::ptrdiff_t MostUnits = 48;

/// Whether some loop has more pairs of pointers than GCC will test in order to vectorize it.
bool needsManyOverlapTests(analysis::Nest &nest) {
  constexpr std::ptrdiff_t MostTests = 10;
  return llvm::any_of(llvm::seq<analysis::LoopId>(1, nest.structure().loops.size()), [&](auto id) {
    auto references = findReferences(nest, id);
    std::erase_if(references, [](const analysis::Reference &reference) {
      return !ir::isBorrowed(*reference.variable->storage);
    });
    const auto writes = llvm::count_if(references, std::mem_fn(&analysis::Reference::writes));
    return (writes * (std::ssize(references) - writes)) + (writes * (writes - 1) / 2) > MostTests;
  });
}

Restructuring choose(PhaseMaker &maker, Head head, const ir::Variable *stops) {
  if (head == Head::Sequence)
    return tileAsChain(maker, true, stops);
  if (head == Head::Lockstep)
    return {tileInLockstep(maker)};
  Restructuring result{.tiling = tileForRegisters(maker)};
  if (head == Head::Parallel) {
    Phase whole{.units = {maker.all.begin(), maker.all.end()}};
    maker.addInterchanges(whole);
    if (maker.source.language == ir::Language::C && needsManyOverlapTests(maker.nest))
      whole.vectorLoops = findVectorLoops(maker.nest);
    if (!whole.interchanges.empty() || !whole.vectorLoops.empty())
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
