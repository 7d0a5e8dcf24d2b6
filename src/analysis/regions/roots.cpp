#include "analysis/regions/roots.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace quern::analysis {
namespace {

std::int64_t content(const Poly &value) {
  std::int64_t divisor = 0;
  for (const Poly::Term &term : value.terms())
    divisor = std::gcd(divisor, term.coefficient);
  return divisor;
}

bool hasPositiveTerm(const Poly &value) {
  return llvm::any_of(value.terms(), [](const Poly::Term &term) { return term.coefficient > 0; });
}

/// The largest size that every access is a whole number of, at a whole number from the start.
std::int64_t unitOf(const Root &root) {
  std::int64_t unit = 0;
  for (const Use &use : root.uses) {
    unit = std::gcd(std::gcd(unit, use.shift), std::max<std::int64_t>(use.access->type.bytes, 1));
    for (const Subscript &subscript : use.access->place.subscripts)
      unit = std::gcd(unit, content(subscript.stride));
  }
  return unit;
}

/// For each product of varying atoms in `value`, what multiplies it.
std::map<Monomial, Poly> factors(const Poly &value, const Values &values) {
  std::map<Monomial, Poly> result;
  for (const Poly::Term &term : value.terms()) {
    Monomial varying;
    Monomial fixed;
    for (const AtomId id : term.monomial)
      (values[id].depth > 0 ? varying : fixed).push_back(id);
    if (!varying.empty())
      result[varying] += Poly(fixed, term.coefficient);
  }
  return result;
}

/// The declared strides, and the symbolic ones that subscripts imply, smallest first.
std::vector<Poly> candidateStrides(const Root &root, const Values &values) {
  std::set<Poly> strides;
  for (const Use &use : root.uses)
    for (const Subscript &subscript : use.access->place.subscripts) {
      if (values.depth(subscript.stride) > 0 || subscript.stride == 0)
        continue;
      strides.insert(subscript.stride);
      for (const auto &[varying, factor] : factors(subscript.index, values))
        if (!factor.constant())
          strides.insert(subscript.stride * factor *
                         (hasPositiveTerm(variablePart(factor)) ? 1 : -1));
    }
  std::vector<Poly> sorted(strides.begin(), strides.end());
  std::ranges::sort(sorted, std::less(), [](const Poly &stride) {
    return std::tuple(stride.degree(), std::abs(stride.terms().back().coefficient), stride);
  });
  return sorted;
}

/// Carries the multiples of `extent` in `index` into `next`.
void carry(Poly &index, Poly &next, const Poly &extent, bool linearized, const Values &values) {
  auto [whole, rest] = divide(index, extent);
  // A subscript that the user wrote for this dimension stays there, unless it strides over it.
  if (!linearized && values.depth(whole) == 0)
    return;
  const Poly others = variablePart(rest);
  const auto isFixed = [&](const Poly::Term &term) { return values.depth(term.monomial) == 0; };
  std::int64_t borrowed = 0;
  if (const auto size = extent.constant()) {
    const std::int64_t slack = llvm::any_of(others.terms(), isFixed) ? *size / 2 : 0;
    borrowed = llvm::divideFloorSigned(rest.constantTerm() + slack, *size);
  } else if (rest.constantTerm() < 0 && !hasPositiveTerm(others)) {
    borrowed = -1;
  }
  index = rest - extent * borrowed;
  next += whole + borrowed;
}

void place(Use &use, const std::vector<Poly> &strides, Values &values) {
  const std::int64_t unit = strides.front().constantTerm();
  use.length = std::max<std::int64_t>(use.access->type.bytes / unit, 1);
  use.index.assign(strides.size(), Poly());
  use.index.front() = use.shift / unit;
  // A string of unknown length may reach any distance.
  if (use.access->type.bytes == 0)
    use.index.front() += values.unknown(1, 0);
  std::size_t highest = 0;
  for (const Subscript &subscript : use.access->place.subscripts)
    for (std::size_t dimension = strides.size(); dimension-- > 0;) {
      const auto [multiple, rest] = divide(subscript.stride, strides[dimension]);
      if (rest == 0) {
        use.index[dimension] += multiple * subscript.index;
        highest = std::max(highest, dimension);
        break;
      }
    }
  for (std::size_t dimension = 0; dimension + 1 < strides.size(); ++dimension)
    carry(use.index[dimension], use.index[dimension + 1],
          divide(strides[dimension + 1], strides[dimension]).quotient, dimension >= highest,
          values);
}

void shape(Root &root, const std::vector<Poly> &candidates, Values &values) {
  root.strides = {unitOf(root)};
  for (const Poly &stride : candidates)
    if (stride != root.strides.back() && hasPositiveTerm(stride) &&
        divide(stride, root.strides.back()).remainder == 0)
      root.strides.push_back(stride);
  for (Use &use : root.uses)
    place(use, root.strides, values);
}

Interval subscriptRange(const Root &root, std::size_t dimension, Domains &domains, bool scan) {
  // Many uses differ only by a constant.
  std::map<std::pair<const Step *, Poly>, std::pair<std::int64_t, std::int64_t>> groups;
  for (const Use &use : root.uses) {
    const Poly &index = use.index[dimension];
    const std::int64_t first = index.constantTerm();
    const std::int64_t last = first + (dimension == 0 ? use.length - 1 : 0);
    auto &ends = groups.try_emplace({use.step, variablePart(index)}, first, last).first->second;
    ends = {std::min(ends.first, first), std::max(ends.second, last)};
  }
  std::set<std::optional<Poly>> lowers;
  std::set<std::optional<Poly>> uppers;
  for (const Use &use : root.uses) {
    const auto group = groups.extract({use.step, variablePart(use.index[dimension])});
    if (!group)
      continue;
    const auto [lower, upper] = domains.range(*use.step, group.key().second, scan);
    lowers.insert(lower ? std::optional(*lower + group.mapped().first) : std::nullopt);
    uppers.insert(upper ? std::optional(*upper + group.mapped().second) : std::nullopt);
  }
  Values &values = domains.values();
  // An absent bound sorts first.
  Interval result{*lowers.begin(), *uppers.begin()};
  for (const std::optional<Poly> &lower : lowers)
    if (result.lower && lower)
      result.lower = values.min(*result.lower, *lower);
  for (const std::optional<Poly> &upper : uppers)
    if (result.upper && upper)
      result.upper = values.max(*result.upper, *upper);
  return result;
}

/// True where the subscripts of a dimension span less than the next stride.
Poly spanCondition(const Root &root, std::size_t dimension, Domains &domains) {
  const Poly extent = divide(root.strides[dimension + 1], root.strides[dimension]).quotient;
  Interval range = subscriptRange(root, dimension, domains, false);
  if (!range.lower || !range.upper)
    range = subscriptRange(root, dimension, domains, true);
  if (!range.lower || !range.upper)
    return 0;
  return domains.values().atLeast(extent - 1, *range.upper - *range.lower);
}

} // namespace

const Use *Root::firstUse(bool writes) const {
  const auto found =
      llvm::find_if(uses, [&](const Use &use) { return use.access->writes == writes; });
  return found != uses.end() ? &*found : nullptr;
}

bool Root::isScalar() const {
  return variable->type.bytes != 0 && llvm::all_of(uses, [&](const Use &use) {
           const Access &access = *use.access;
           return use.shift == 0 && !access.place.variable->isArray() &&
                  access.type == variable->type && access.place.offset() == 0;
         });
}

std::vector<Root> findRoots(Domains &domains) {
  // By block, in the order of first use, so that results do not depend on addresses.
  llvm::MapVector<const ir::Storage *, llvm::SetVector<const ir::Variable *>> blocks;
  std::set<const ir::Storage *> withDeadUses;
  std::vector<Use> uses;
  forEachStep(domains.trace().loop, [&](const Step &step) {
    const bool dead = !step.accesses.empty() && domains.isDead(step);
    for (const Access &access : step.accesses) {
      const ir::Variable *variable = access.place.variable;
      if (dead) {
        withDeadUses.insert(variable->storage);
      } else {
        blocks[variable->storage].insert(variable);
        uses.push_back({&step, &access});
      }
    }
  });

  std::vector<Root> roots;
  std::map<const ir::Variable *, std::size_t> positions;
  for (auto &[storage, members] : blocks) {
    std::multimap<std::int64_t, const ir::Variable *> byOffset;
    for (const ir::Variable *variable : members)
      byOffset.emplace(variable->offset, variable);
    for (const auto &[offset, variable] : byOffset) {
      const Extent extent = Extent::of(*variable);
      if (roots.empty() || !roots.back().extent.overlaps(extent))
        roots.push_back({variable, extent, {}, {}, withDeadUses.contains(storage)});
      roots.back().extent.end = std::max(roots.back().extent.end, extent.end);
      positions.emplace(variable, roots.size() - 1);
    }
  }
  for (Use &use : uses) {
    const ir::Variable *variable = use.access->place.variable;
    Root &root = roots[positions.at(variable)];
    use.shift = variable->offset - root.variable->offset;
    root.uses.push_back(std::move(use));
  }
  return roots;
}

void shapeLoosely(Root &root, Values &values) {
  shape(root, candidateStrides(root, values), values);
}

Poly shapeInRows(Root &root, Domains &domains) {
  constexpr std::int64_t ShortestRow = 8;
  std::int64_t length = 0;
  for (const auto &[varying, factor] : factors(root.uses.front().index.front(), domains.values()))
    length = std::max(length, factor.constant().value_or(0));
  if (root.strides.size() > 1 || length < ShortestRow)
    return 0;
  shape(root, {root.strides.front() * length}, domains.values());
  return spanCondition(root, 0, domains);
}

void flatten(Root &root, Values &values) { shape(root, {}, values); }

std::vector<Poly> shapeWithSpans(Root &root, Domains &domains) {
  std::vector<Poly> candidates = candidateStrides(root, domains.values());
  for (;;) {
    shape(root, candidates, domains.values());
    std::vector<Poly> conditions;
    while (conditions.size() + 1 < root.strides.size()) {
      Poly condition = spanCondition(root, conditions.size(), domains);
      if (!domains.canHold(condition))
        break;
      conditions.push_back(std::move(condition));
    }
    if (conditions.size() + 1 == root.strides.size())
      return conditions;
    std::erase(candidates, root.strides[conditions.size() + 1]);
  }
}

Interval byteRange(const Root &root, Domains &domains, bool scan) {
  Interval total{0, root.strides.front() - 1};
  for (const auto [dimension, stride] : llvm::enumerate(root.strides)) {
    const auto [lower, upper] = subscriptRange(root, dimension, domains, scan);
    total.lower =
        total.lower && lower ? std::optional(*total.lower + stride * *lower) : std::nullopt;
    total.upper =
        total.upper && upper ? std::optional(*total.upper + stride * *upper) : std::nullopt;
  }
  return total;
}

} // namespace quern::analysis
