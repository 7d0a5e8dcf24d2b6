#include "analysis/regions/dependence.h"

#include "analysis/regions/regions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace quern::analysis {
namespace {

/// A loop that is parallel only with fewer iterations than this has a recurrence.
constexpr std::int64_t UsefulTrips = 32;
constexpr std::int64_t LongRun = 4096;
constexpr int MostPairsExamined = 60;

/// The c, if there is one, for which `value` is c * counter plus something that does not vary.
std::int64_t slopeOf(const Poly &value, Domains &domains) {
  const auto [factor, rest] = divide(value, Poly::of(domains.counter()));
  return domains.values().depth(rest) == 0 ? factor.constant().value_or(0) : 0;
}

/// The usual case, decided without isl: in some dimension each iteration has its own subscripts.
bool isPlainlyIndependent(const Root &root, Domains &domains) {
  return llvm::any_of(llvm::seq(root.strides.size()), [&](std::size_t dimension) {
    const Poly &first = root.uses.front().index[dimension];
    return slopeOf(first, domains) != 0 && llvm::all_of(root.uses, [&](const Use &use) {
             return use.index[dimension] == first && (dimension > 0 || use.length == 1);
           });
  });
}

/// Atoms that take one value in each iteration, and how those of a later iteration, primed,
/// compare.
struct Ordering {
  std::vector<AtomId> atoms;
  std::vector<Poly> nonNegative;
  Poly provided = 1;
};

Ordering basicOrdering(Domains &domains) {
  Ordering ordering;
  const auto add = [&](AtomId atom, const Poly &increment) {
    ordering.atoms.push_back(atom);
    ordering.nonNegative.push_back(Poly::of(domains.primed(atom)) - Poly::of(atom) - increment);
  };
  add(domains.counter(), 1);
  for (const Induction &induction : domains.trace().inductions)
    if (induction.running)
      add(*induction.running, induction.increment);
  return ordering;
}

/// Takes the index arrays that are read at the loop's counter to be ascending.
Ordering ascendingOrdering(const Root &root, Domains &domains) {
  Values &values = domains.values();
  std::set<AtomId> loads;
  const auto collect = [&](const Poly &value) {
    for (const Poly::Term &term : value.terms())
      for (const AtomId id : term.monomial)
        if (values[id].kind == AtomKind::Load && values[id].type.kind == ir::TypeKind::Integer &&
            slopeOf(values[id].operands.front(), domains) != 0)
          loads.insert(id);
  };
  for (const Use &use : root.uses) {
    llvm::for_each(use.index, collect);
    for (const AtomId counter : use.step->counters)
      collect(values[counter].upper.value_or(0));
  }
  Ordering ordering = basicOrdering(domains);
  for (const AtomId early : loads) {
    const Atom &load = values[early];
    const auto [first, last] = domains.reach(load);
    if (!first || !last)
      continue;
    ordering.atoms.push_back(early);
    ordering.provided =
        values.both(ordering.provided, domains.scan(AtomKind::Ascending, load, *first, *last));
    const std::int64_t slope = slopeOf(load.operands.front(), domains);
    for (const AtomId late : loads) {
      const auto gap = (values[late].operands.front() + slope - load.operands.front()).constant();
      const Poly rise = Poly::of(domains.primed(late)) - Poly::of(early);
      if (values[late].variable == load.variable && values[late].type == load.type && gap &&
          *gap * slope >= 0)
        ordering.nonNegative.push_back(slope > 0 ? rise : -rise);
    }
  }
  return ordering;
}

Set conflicts(const Root &root, const Ordering &ordering, Domains &domains) {
  Sets &sets = domains.sets();
  const Set writes = mayTouch(root, true, ordering.atoms, domains);
  const Set reads = mayTouch(root, false, ordering.atoms, domains).subtract(writes).coalesce();
  std::set<Monomial> primes;
  const auto later = [&](Set set) {
    for (const AtomId atom : ordering.atoms) {
      set = sets.rename(set, atom, domains.primed(atom));
      primes.insert({domains.primed(atom)});
    }
    return set.intersect(sets.nonNegative(ordering.nonNegative));
  };
  const Set laterWrites = later(writes);
  const Set pairs =
      writes.intersect(laterWrites.unite(later(reads))).unite(reads.intersect(laterWrites));
  return sets.exists(whereNonEmpty(pairs, root, domains), [&](const Monomial &monomial) {
    return primes.contains(monomial) || domains.values().depth(monomial) > 0;
  });
}

/// If in some dimension every subscript is one function of an element of one index array, and the
/// elements are distinct, then subscripts are equal only where the elements' positions are.
std::optional<Dependence> throughPermutation(const Root &root, std::size_t dimension,
                                             Domains &domains) {
  Values &values = domains.values();
  Root pulledBack = root;
  std::optional<std::tuple<const ir::Variable *, std::int64_t, std::int64_t, Poly>> form;
  std::optional<std::pair<Poly, Poly>> span;
  const Atom *example = nullptr;
  for (Use &use : pulledBack.uses) {
    Poly &index = use.index[dimension];
    const Poly varying =
        index.filter([&](const Poly::Term &term) { return values.depth(term.monomial) > 0; });
    if (varying.terms().size() != 1 || varying.degree() != 1 || use.length != 1)
      return std::nullopt;
    const Poly::Term &term = varying.terms().front();
    const Atom &load = values[term.monomial.front()];
    const std::tuple own{load.variable, load.type.bytes, term.coefficient, index - varying};
    if (load.kind != AtomKind::Load || load.isLogical() || form.value_or(own) != own)
      return std::nullopt;
    const auto [first, last] = domains.reach(load);
    if (!first || !last)
      return std::nullopt;
    form = own;
    example = &load;
    span = span ? std::pair(values.min(span->first, *first), values.max(span->second, *last))
                : std::pair(*first, *last);
    index = load.operands.front();
  }
  if (example == nullptr || !span)
    return std::nullopt;
  return Dependence{conflicts(pulledBack, basicOrdering(domains), domains),
                    domains.scan(AtomKind::Distinct, *example, span->first, span->second)};
}

} // namespace

bool isAvoidable(const Set &conflicts, Domains &domains) {
  // In a nest, one loop may well be only as long as the constant stride of another.
  const bool isNest =
      llvm::any_of(domains.trace().loop.body, [](const Step &step) { return step.counter; });
  return domains.canAvoid(conflicts, isNest ? UsefulTrips : LongRun);
}

Dependence findDependence(const Root &root, Domains &domains, bool scan) {
  if (isPlainlyIndependent(root, domains))
    return {domains.sets().none()};
  if (scan) {
    for (std::size_t dimension = 0; dimension < root.strides.size(); ++dimension)
      if (const auto found = throughPermutation(root, dimension, domains);
          found && isAvoidable(found->where, domains))
        return *found;
  }
  // In a time-step loop a single write meets itself, and the other uses need not be looked at.
  const Root oneWrite{root.variable, root.extent, {*root.firstUse(true)}, root.strides};
  if (root.uses.size() > 1 && !isAvoidable(findDependence(oneWrite, domains, scan).where, domains))
    return {domains.sets().all()};
  const Ordering ordering = scan ? ascendingOrdering(root, domains) : basicOrdering(domains);
  if (scan && ordering.provided == 1)
    return {domains.sets().all()};
  return {conflicts(root, ordering, domains), ordering.provided};
}

std::pair<const Use *, const Use *> findConflict(const Root &root, Domains &domains) {
  std::vector<const Use *> distinct;
  std::set<std::tuple<const Step *, bool, std::vector<Poly>>> seen;
  for (const Use &use : root.uses)
    if (seen.emplace(use.step, use.access->writes, use.index).second)
      distinct.push_back(&use);
  int budget = MostPairsExamined;
  // A write that conflicts with itself is the plainest reason only if no read conflicts with it.
  for (const bool otherWrites : {false, true})
    for (const Use *write : distinct)
      for (const Use *other : distinct) {
        if (!write->access->writes || other->access->writes != otherWrites || --budget < 0)
          continue;
        const Root pair{root.variable, root.extent, {*write, *other}, root.strides};
        if (!isAvoidable(findDependence(pair, domains, false).where, domains))
          return {write, other};
      }
  const Use *read = root.firstUse(false);
  return {root.firstUse(true), read != nullptr ? read : root.firstUse(true)};
}

} // namespace quern::analysis
