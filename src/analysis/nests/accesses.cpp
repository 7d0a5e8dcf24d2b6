#include "analysis/nests/accesses.h"

#include "ir/walk.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

constexpr std::int64_t CacheLine = 64;
/// A stride up to this is taken for a small block of elements, all of which are used.
constexpr std::int64_t LargestBlock = 256;

/// `value`, as it would be if every loop counted from 0 whatever the loops around it.
Poly withFixedStarts(Nest &nest, const std::vector<LoopId> &path, Poly value) {
  for (const LoopId loop : llvm::reverse(path)) {
    const Step &step = *nest.skeleton().loops[loop];
    if (const std::int64_t stride = step.stride.constantTerm(); std::abs(stride) == 1)
      value = nest.values().substitute(
          value, {{*step.counter, Poly::of(*step.counter) - step.first * stride}});
  }
  return value;
}

void forEachOwnStep(const Nest &nest, const Step &loop, double repeats,
                    llvm::function_ref<void(const Step &, double)> visit) {
  constexpr std::int64_t UsualTrips = 16;
  for (const Step &step : loop.body)
    if (!step.counter)
      visit(step, repeats);
    else if (!llvm::is_contained(nest.skeleton().loops, &step))
      forEachOwnStep(nest, step,
                     repeats * static_cast<double>(step.trips.constant().value_or(UsualTrips)),
                     visit);
}

} // namespace

bool hasShortBody(const Nest &nest, LoopId loop) {
  constexpr double Longest = 50;
  double total = 0;
  forEachOwnStep(nest, *nest.skeleton().loops[loop], 1,
                 [&](const Step &step, double repeats) { total += repeats * step.operations; });
  return total <= Longest;
}

std::vector<Reference> findReferences(Nest &nest, LoopId loop) {
  const std::vector<LoopId> &path = nest.structure().loops[loop].path;
  llvm::MapVector<std::pair<const ir::Variable *, Poly>, bool,
                  std::map<std::pair<const ir::Variable *, Poly>, unsigned>>
      distinct;
  forEachOwnStep(nest, *nest.skeleton().loops[loop], 1, [&](const Step &step, double) {
    for (const Access &access : step.accesses)
      if (!access.place.subscripts.empty())
        distinct[{access.place.variable, variablePart(access.place.offset())}] |= access.writes;
  });
  std::vector<Reference> references;
  for (const auto &[place, writes] : distinct) {
    const Poly offset = withFixedStarts(nest, path, place.second);
    Reference reference{place.first, writes, {}, LargestBlock + 1};
    for (const LoopId around : path) {
      const AtomId counter = *nest.skeleton().loops[around]->counter;
      const auto [factor, rest] = divide(offset, Poly::of(counter));
      const bool jumps = nest.values().anyAtom(rest, [&](AtomId atom) { return atom == counter; });
      const std::int64_t stride =
          jumps ? LargestBlock + 1 : std::abs(factor.constant().value_or(LargestBlock + 1));
      reference.motions.push_back(stride == 0           ? Motion::Still
                                  : stride <= CacheLine ? Motion::Near
                                                        : Motion::Far);
      if (stride > 0)
        reference.bytes = std::min(reference.bytes, stride);
    }
    if (reference.bytes > LargestBlock)
      reference.bytes = CacheLine;
    references.push_back(std::move(reference));
  }
  return references;
}

bool loopsShareArray(Nest &nest) {
  std::map<const ir::Variable *, LoopId> users;
  for (const auto [id, loop] : llvm::enumerate(nest.structure().loops))
    if (loop.path.size() > 1)
      for (const Reference &reference : findReferences(nest, id))
        if (users.try_emplace(reference.variable, loop.path[1]).first->second != loop.path[1])
          return true;
  return false;
}

std::int64_t countArrays(Nest &nest, const std::vector<UnitId> &units) {
  const std::size_t depth = nest.unit(units.front()).loops.size();
  std::set<const ir::Variable *> arrays;
  for (const UnitId id : units)
    if (nest.unit(id).loops.size() == depth)
      for (const Reference &reference : findReferences(nest, nest.unit(id).loops.back()))
        if (!llvm::is_contained(llvm::drop_begin(reference.motions), Motion::Still))
          arrays.insert(reference.variable);
  return std::ssize(arrays);
}

std::vector<Walk> findWalks(Nest &nest, std::size_t level,
                            const std::set<const ir::Variable *> &excluded) {
  Names &names = nest.context().names;
  std::set<std::pair<LoopId, const ir::Variable *>> walked;
  std::vector<Walk> walks;
  const auto add = [&](UnitId id, const Access &access) {
    const auto offset = nest.inCoordinates(id, access.place.offset());
    if (!offset || names.isRows(*access.place.variable) ||
        nest.context().isLocal({access.place.variable}))
      return;
    const auto [stride, rest] = divide(*offset, nest.coordinate(level));
    const Poly pitch = divide(rest, nest.coordinate(level - 1)).quotient;
    const bool isPlain = !nest.values().anyAtom(pitch, [&](AtomId atom) {
      return llvm::is_contained(nest.coordinates(), atom);
    }) && !nest.values().anyAtom(rest, [&](AtomId atom) {
      return atom == nest.coordinates()[level];
    });
    if (!isPlain || stride.constant() <= 0 || stride.constant() > CacheLine ||
        std::abs(pitch.constant().value_or(LargestBlock + 1)) <= LargestBlock)
      return;
    const ir::Variable *name = names.find(*access.place.variable);
    if (name != nullptr && !excluded.contains(name) &&
        walked.emplace(nest.unit(id).loops[level - 1], name).second)
      walks.push_back({nest.unit(id).loops[level],
                       nest.values().intern({.kind = AtomKind::Address, .variable = name}) + rest,
                       stride.constantTerm(), pitch * nest.loop(id, level - 1).step});
  };
  for (const auto [id, steps] : llvm::enumerate(nest.skeleton().steps))
    for (const Step *step : steps)
      if (nest.unit(id).loops.size() == level + 1 && step->guard.empty())
        for (const Access &access : step->accesses)
          add(id, access);
  return walks;
}

std::set<LoopId> findVectorLoops(Nest &nest) {
  const Structure &structure = nest.structure();
  std::set<LoopId> loops;
  for (const auto [id, loop] : llvm::enumerate(structure.loops)) {
    bool isPlain = id > 0;
    ir::forEachStmt(loop.stmt->as<ir::Loop>()->body, [&](const ir::Stmt &stmt) {
      isPlain &= stmt.as<ir::Assign>() != nullptr || stmt.as<ir::If>() != nullptr;
      isPlain &= llvm::none_of(ir::operands(stmt),
                               [](const ir::ExprPtr &operand) { return ir::hasCall(operand); });
    });
    if (isPlain)
      loops.insert(id);
  }
  for (const NestDependence &dependence : nest.dependences())
    if (dependence.carrier)
      loops.erase(nest.unit(dependence.from).loops[*dependence.carrier]);
  // The dependences leave out the arrays of which each iteration counts as having its own.
  for (const Root &root : llvm::concat<const Root>(nest.memory().locals, nest.memory().privates))
    for (const Use &use : root.uses)
      if (!root.isScalar())
        std::erase_if(loops, [&](LoopId id) {
          return llvm::is_contained(use.step->counters, nest.skeleton().loops[id]->counter);
        });
  return loops;
}

Poly bytesPerIteration(Nest &nest, const std::vector<UnitId> &units) {
  Values &values = nest.values();
  // For each array, the reference that moves in most loops.
  llvm::MapVector<const ir::Variable *, std::pair<int, Poly>> largest;
  for (const UnitId id : units) {
    std::vector<Poly> extents{1};
    for (std::size_t level = 1; level < nest.unit(id).loops.size(); ++level) {
      const auto [lower, upper] = nest.range(id, nest.coordinate(level));
      extents.push_back(lower && upper ? values.max(*upper - *lower + 1, 1) : 1);
    }
    for (const Reference &reference : findReferences(nest, nest.unit(id).loops.back())) {
      std::pair<int, Poly> own{1, reference.bytes};
      for (const auto [motion, extent] : llvm::drop_begin(llvm::zip(reference.motions, extents)))
        if (motion != Motion::Still)
          own = {own.first + 1, own.second * extent};
      if (auto &known = largest[reference.variable]; known.first < own.first)
        known = own;
    }
  }
  Poly total;
  for (const auto &[variable, entry] : largest)
    total += entry.second;
  return total;
}

bool waitsOnRecurrence(Nest &nest, UnitId id) {
  const std::vector<LoopId> &loops = nest.unit(id).loops;
  if (!hasShortBody(nest, loops.back()))
    return false;
  const Set carried = nest.carriedAt(id, loops.size() - 1);
  for (const auto &[uses, web] : nest.usesOf(id)) {
    const ir::TypeKind kind = uses.uses.front().access->type.kind;
    if ((kind != ir::TypeKind::Real && kind != ir::TypeKind::Complex) ||
        (web && nest.structure().webs[*web].scope == loops.back()))
      continue;
    for (UnitId writer = 0; writer < nest.structure().units.size(); ++writer)
      if (nest.unit(writer).loops == loops)
        for (const auto &[writes, writesWeb] : nest.usesOf(writer))
          if (writes.variable == uses.variable && writesWeb == web &&
              !nest.meetings(writer, usesThat(true, writes), id, usesThat(false, uses))
                   .is_disjoint(carried))
            return true;
  }
  return false;
}

} // namespace quern::analysis
