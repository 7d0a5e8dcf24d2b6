#include "analysis/nests/sample.h"

#include "analysis/nests/trends.h"
#include "analysis/regions/dependence.h"
#include "analysis/regions/regions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace quern::analysis {
namespace {

std::optional<UnitId> findSetter(const Nest &nest, const ir::Variable &variable) {
  for (const auto [id, unit] : llvm::enumerate(nest.structure().units))
    if (const auto *assign = unit.statements.back()->as<ir::Assign>();
        assign != nullptr && assign->target->as<ir::Ref>()->variable == &variable)
      return id;
  return std::nullopt;
}

bool feeds(Nest &nest, UnitId writer, UnitId reader) {
  for (const auto &[written, writtenWeb] : nest.usesOf(writer))
    for (const auto &[read, readWeb] : nest.usesOf(reader))
      if (written.variable == read.variable && writtenWeb == readWeb && written.isWritten() &&
          read.firstUse(false) != nullptr)
        return true;
  return false;
}

/// The units up to `test` that it needs. The chain's stages run whole, from the first.
std::set<UnitId> findSlice(Nest &nest, const Chain &chain, const Asides &asides, UnitId test) {
  std::set<UnitId> slice{test};
  for (std::vector pending{test}; !pending.empty();) {
    const UnitId id = pending.back();
    pending.pop_back();
    for (const UnitId other : llvm::seq(test)) {
      const bool comesAlong =
          !asides.contains(id) && !asides.contains(other) &&
          chain.stages.at(other).constantTerm() <= chain.stages.at(id).constantTerm();
      if (!slice.contains(other) && (comesAlong || feeds(nest, other, id))) {
        slice.insert(other);
        pending.push_back(other);
      }
    }
  }
  return slice;
}

/// Where the code up to `test` does not read the earlier value of anything that the slice writes.
Poly canRunAgain(Nest &nest, const std::set<UnitId> &slice, UnitId test) {
  const auto isInSlice = [&](const Use &use) { return slice.contains(nest.unitOf(use)); };
  if (llvm::any_of(nest.memory().reductions,
                   [&](const Root &root) { return llvm::any_of(root.uses, isInSlice); }))
    return 0;
  Domains &domains = nest.domains();
  Poly holds = 1;
  for (Root root : nest.memory().shared) {
    Root own = root;
    std::erase_if(own.uses, std::not_fn(isInSlice));
    if (!own.isWritten())
      continue;
    std::erase_if(root.uses, [&](const Use &use) { return nest.unitOf(use) > test; });
    const Set exposed = findFlow(root, domains, [](const Set &) { return false; }).exposed;
    const Set spoilt =
        whereNonEmpty(exposed.intersect(mayTouch(own, true, {}, domains)), root, domains);
    if (!isAvoidable(spoilt, domains))
      return 0;
    holds = nest.values().both(holds, negate(domains.sets().cover(spoilt)));
  }
  return holds;
}

} // namespace

std::optional<Sample> findSample(Nest &nest, const Chain &chain, const Asides &asides,
                                 const ir::Variable &stops) {
  const std::optional<UnitId> test = findSetter(nest, stops);
  if (!test || !asides.after.contains(*test))
    return std::nullopt;
  const std::set<UnitId> slice = findSlice(nest, chain, asides, *test);
  Sample sample;
  for (const UnitId id : slice) {
    if (nest.unit(id).isOrdered)
      return std::nullopt;
    if (asides.contains(id))
      (asides.before.contains(id) ? sample.before : sample.judged).insert(id);
    else
      sample.stages = chain.stages.at(id).constantTerm() + 1;
  }
  // Light work on both sides of the test may share a stage.
  if (sample.stages == 0 || llvm::any_of(chain.stages, [&](const auto &entry) {
        return entry.first > *test && entry.second.constantTerm() < sample.stages;
      }))
    return std::nullopt;
  auto premises = findPremises(nest, slice, asides);
  const Poly holds = premises ? canRunAgain(nest, slice, *test) : 0;
  if (holds == 0)
    return std::nullopt;
  nest.context().require({TestKind::Guess, holds});
  sample.premises = std::move(*premises);
  return sample;
}

} // namespace quern::analysis
