#include "analysis/nests/blocks.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// A unit that has only thinner blocks has none.
constexpr std::int64_t UsefulSide = 4;

/// Whether Nest::instances gives no more than there are.
bool hasExactInstances(Nest &nest, UnitId id) {
  const Values &values = nest.values();
  const auto isAffine = [&](const Poly &value) {
    return llvm::all_of(value.terms(), [&](const Poly::Term &term) {
      return values.depth(term.monomial) == 0 ||
             (term.monomial.size() == 1 && values[term.monomial.front()].kind == AtomKind::Counter);
    });
  };
  return llvm::all_of(nest.skeleton().steps[id].front()->guard,
                      [&](const Poly &condition) { return values.depth(condition) == 0; }) &&
         llvm::all_of(nest.unit(id).loops, [&](LoopId loop) {
           const Step &step = *nest.skeleton().loops[loop];
           return isAffine(step.first) && isAffine(step.trips);
         });
}

Set inTile(Nest &nest, UnitId id, const std::vector<Side> &sides) {
  std::vector<Poly> limits;
  for (const Side &side : sides)
    llvm::append_values(limits, side.positions->at(id) - side.low,
                        side.high - side.positions->at(id));
  return nest.sets().nonNegative(limits);
}

/// The pairs of the unit's instances in which one reads, as an operand, what the other writes, or
/// that write one element from different lines along `depth`.
Set findHazards(Nest &nest, UnitId id, std::size_t depth) {
  Sets &sets = nest.sets();
  Set apart = sets.none();
  for (std::size_t level = 0; level < nest.unit(id).loops.size(); ++level)
    if (level != depth)
      apart = apart.unite(
          sets.nonNegative({nest.primed(nest.coordinate(level)) - nest.coordinate(level) - 1}));
  Set hazards = sets.none();
  for (const auto &[uses, web] : nest.usesOf(id)) {
    // Each line has a copy of its own of a private target.
    if (!uses.isWritten() || web)
      continue;
    const Root writes = usesThat(true, uses);
    Root operands = uses;
    std::erase_if(operands.uses, [&](const Use &use) { return use.index == writes.uses[0].index; });
    hazards = hazards.unite(nest.meetings(id, writes, id, operands))
                  .unite(nest.meetings(id, writes, id, writes).intersect(apart));
  }
  return hazards;
}

} // namespace

BlockTests findBlockTests(Nest &nest, UnitId id, std::size_t depth,
                          const std::vector<Side> &sides) {
  if (!hasExactInstances(nest, id))
    return {0, 0};
  Sets &sets = nest.sets();
  std::vector<Poly> limits;
  for (const Side &side : sides)
    llvm::append_values(limits, side.low - side.first, side.high - side.low, side.last - side.high);
  const Set tiles = sets.nonNegative(limits);
  const auto somewhere = [&](const Set &points) {
    const Set found = nest.withoutCoordinates(points);
    return found.is_disjoint(tiles) ? Poly(0) : sets.cover(found.gist(tiles).coalesce());
  };

  const Set box = inTile(nest, id, sides);
  Set faults = box.subtract(nest.instances(id))
                   .unite(findHazards(nest, id, depth).intersect(box).intersect(nest.primed(box)));
  for (const UnitId other : llvm::make_first_range(*sides.front().positions))
    if (other != id)
      faults = faults.unite(nest.instances(other).intersect(inTile(nest, other, sides)));
  limits.clear();
  for (const Side &side : sides)
    limits.push_back(side.high - side.low - (UsefulSide - 1));
  const Set large = tiles.intersect(sets.nonNegative(limits));
  if (!large.is_empty() && large.is_subset(nest.withoutCoordinates(faults)))
    return {0, 0};
  return {negate(somewhere(faults)), somewhere(box.intersect(nest.instances(id)))};
}

} // namespace quern::analysis
