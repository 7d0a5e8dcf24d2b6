#include "analysis/regions/domains.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// A loop with fewer iterations than this is trivial.
constexpr std::int64_t FewTrips = 3;

/// Each later question multiplies the pieces of a domain, so with more it would only use up the
/// budget. A coarse look then does without them.
Set keptSimple(Set set) {
  constexpr unsigned FewPieces = 4;
  constexpr unsigned MostPieces = 16;
  if (set.n_basic_set() > FewPieces && set.n_basic_set() <= FewPieces * MostPieces)
    set = set.coalesce();
  if (set.n_basic_set() > MostPieces)
    throw TooComplex();
  return set;
}

AtomId freeAtom(Values &values) {
  return values.fresh({.kind = AtomKind::Counter}).terms().front().monomial.front();
}

/// For the counter of a loop with a step, how far its index is from the loop's bound.
std::optional<Poly> slackOf(const Values &values, AtomId counter) {
  const auto last = values[counter].upper.value_or(0).atom();
  if (values[counter].kind != AtomKind::Counter || !last || values[*last].kind != AtomKind::Floor)
    return std::nullopt;
  return values[*last].operands[0] - values[*last].operands[1] * Poly::of(counter);
}

std::vector<Poly> counterLimits(const Values &values, const std::vector<AtomId> &counters) {
  std::vector<Poly> limits;
  for (const AtomId counter : counters) {
    limits.push_back(Poly::of(counter));
    limits.push_back(values[counter].upper.value_or(0) - Poly::of(counter));
  }
  return limits;
}

} // namespace

Domains::Domains(const Trace &trace, Values &values, Sets &sets)
    : trace_(trace), values_(values), sets_(sets), studied_(sets.all()) {}

const Set &Domains::of(const Step &step) {
  Key key{step.guard, step.counters};
  if (const auto found = domains_.find(key); found != domains_.end())
    return found->second;
  // Steps share the starts of their guards, and each of those is worked out once.
  Set guarded = sets_.all();
  Key start;
  for (const Poly &condition : step.guard) {
    start.first.push_back(condition);
    if (!domains_.contains(start))
      domains_.emplace(start, keptSimple(guarded.intersect(sets_.holds(condition))));
    guarded = domains_.at(start);
  }
  const Set counted = sets_.nonNegative(counterLimits(values_, step.counters));
  return domains_.emplace(std::move(key), keptSimple(counted.intersect(guarded))).first->second;
}

void Domains::exclude(const Set &ruledOut) {
  studied_ = keptSimple(studied_.subtract(ruledOut).coalesce());
  dead_.clear();
  typical_.clear();
}

bool Domains::isDead(const Step &step) {
  if (step.guard.empty())
    return false;
  const auto [entry, added] = dead_.try_emplace({step.guard, step.counters});
  if (added)
    entry->second = of(step).is_disjoint(studied_);
  return entry->second;
}

const Set &Domains::typical(std::int64_t trips) {
  if (const auto found = typical_.find(trips); found != typical_.end())
    return found->second;
  Set runs = studied_;
  const auto prefer = [&](const Set &wanted) {
    if (const Set narrower = keptSimple(runs.intersect(wanted).coalesce()); !narrower.is_empty())
      runs = narrower;
  };
  for (const std::int64_t least : {std::int64_t{2}, FewTrips, trips})
    prefer(sets_.nonNegative({trace_.loop.trips - least}));
  // The count of blocks is not linear in their size.
  for (const Induction &induction : trace_.inductions)
    if (induction.variable == nullptr && induction.running) {
      const Atom &index = values_[*induction.running];
      prefer(sets_.nonNegative(
          {index.upper.value_or(0) - index.lower.value_or(0) - induction.increment * FewTrips}));
    }
  std::set<Poly> seen;
  forEachStep(trace_.loop, [&](const Step &step) {
    if (!step.counter || step.trips.constant() || isDead(step) || !seen.insert(step.trips).second)
      return;
    std::vector<Poly> limits = counterLimits(values_, step.counters);
    limits.push_back(step.trips - FewTrips);
    prefer(sets_.exists(sets_.nonNegative(limits), 1));
  });
  return typical_.emplace(trips, runs).first->second;
}

bool Domains::canAvoid(const Set &bad, std::int64_t trips) {
  return bad.is_empty() || !typical(trips).is_subset(bad);
}

bool Domains::canHold(const Poly &condition) {
  if (const auto known = condition.constant())
    return *known != 0;
  const auto [entry, added] = canHold_.try_emplace(condition);
  if (added)
    entry->second = !typical(FewTrips).is_disjoint(sets_.holds(condition));
  return entry->second;
}

Interval Domains::range(const Set &domain, const Poly &value, bool scan) {
  const auto scanned = [&](AtomId id) -> Interval {
    const Atom &load = values_[id];
    if (!scan || load.kind != AtomKind::Load || load.isLogical())
      return {};
    const auto [first, last] = reach(load);
    if (!first || !last)
      return {};
    const Poly least = this->scan(AtomKind::Least, load, *first, *last);
    const Poly greatest = this->scan(AtomKind::Greatest, load, *first, *last);
    if (load.type.kind != ir::TypeKind::Unsigned)
      return {least, greatest};
    // A scan reads signed integers, so a negative one is in truth very large.
    return {values_.max(least, 0), values_.select(values_.atLeast(least, 0), greatest, RowStride)};
  };
  const Poly x = Poly::of(element(0));
  const Set points = domain.intersect(sets_.nonNegative({x - value, value - x}));
  Interval result = sets_.bounds(sets_.shadow(points, 1, scanned), element(0));
  // A loop that starts at a remainder, as a red-black sweep does, still stops at its own bound.
  for (const Poly::Term &term : value.terms()) {
    const auto spare =
        term.monomial.size() == 1 ? slackOf(values_, term.monomial.front()) : std::nullopt;
    const std::int64_t stride =
        spare ? -divide(*spare, Poly(term.monomial, 1)).quotient.constantTerm() : 1;
    if (stride > 1 && term.coefficient == stride && result.upper &&
        values_.anyAtom(value, [&](AtomId id) { return values_[id].kind == AtomKind::Modulo; }))
      if (const auto upper = range(domain, value + *spare, scan).upper)
        result.upper = values_.min(*result.upper, *upper);
  }
  return result;
}

Interval Domains::range(const Step &step, const Poly &value, bool scan) {
  if (values_.depth(value) == 0)
    return {value, value};
  const Set &domain = of(step);
  const std::tuple key{&domain, variablePart(value), scan};
  if (!ranges_.contains(key))
    ranges_.emplace(key, range(domain, variablePart(value), scan));
  Interval result = ranges_.at(key);
  for (std::optional<Poly> *side : {&result.lower, &result.upper})
    if (*side)
      **side += value.constantTerm();
  return result;
}

Interval Domains::reach(const Atom &load) {
  if (const auto found = reaches_.find(&load); found != reaches_.end())
    return found->second;
  const Poly &offset = load.operands.front();
  const Poly moving = variablePart(offset);
  const std::int64_t width = load.type.bytes;
  std::int64_t least = offset.constantTerm();
  std::int64_t greatest = least;
  forEachStep(trace_.loop, [&](const Step &step) {
    for (const Access &access : step.accesses) {
      const ir::Variable &variable = *access.place.variable;
      if (variable.storage != load.variable->storage || variable.offset != load.variable->offset)
        continue;
      if (const auto distance = (access.place.offset() - moving).constant();
          distance && *distance % width == 0) {
        least = std::min(least, *distance);
        greatest = std::max(greatest, *distance);
      }
    }
  });
  const auto [position, misaligned] = divide(moving, width);
  Interval result = misaligned == 0 ? range(sets_.all(), position, true) : Interval{};
  if (result.lower && result.upper)
    result = {*result.lower * width + least, *result.upper * width + greatest + width - 1};
  return reaches_.emplace(&load, result).first->second;
}

Poly Domains::scan(AtomKind finding, const Atom &load, const Poly &first, const Poly &last) {
  return values_.intern(
      {.kind = finding, .operands = {first, last}, .variable = load.variable, .type = load.type});
}

AtomId Domains::element(std::size_t dimension) {
  while (elements_.size() <= dimension)
    elements_.push_back(freeAtom(values_));
  return elements_[dimension];
}

AtomId Domains::primed(AtomId atom) {
  const auto [entry, added] = primed_.try_emplace(atom);
  if (added)
    entry->second = freeAtom(values_);
  return entry->second;
}

} // namespace quern::analysis
