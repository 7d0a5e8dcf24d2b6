#include "analysis/symbolic/values.h"

#include "ir/build.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace quern::analysis {
namespace {

constexpr std::size_t MaxAtoms = 400'000;

Atom logicalAtom(AtomKind kind, std::vector<Poly> operands) {
  return {
      .kind = kind, .operands = std::move(operands), .type = ir::Logical, .lower = 0, .upper = 1};
}

bool leadsNegative(const Poly &value) { return value.terms().back().coefficient < 0; }

} // namespace

Poly Values::fresh(Atom atom) {
  if (atoms_.size() >= MaxAtoms)
    throw TooComplex();
  atoms_.push_back(std::move(atom));
  return Poly::of(static_cast<AtomId>(atoms_.size() - 1));
}

Poly Values::unknown(int depth, std::optional<Poly> lower, std::optional<Poly> upper) {
  return fresh({.depth = depth, .lower = std::move(lower), .upper = std::move(upper)});
}

Poly Values::unknownLogical(int depth) {
  return fresh({.type = ir::Logical, .depth = depth, .lower = 0, .upper = 1});
}

Poly Values::intern(Atom atom) {
  for (const Poly &operand : atom.operands)
    atom.depth = std::max(atom.depth, depth(operand));
  Key key{atom.kind, atom.operands, atom.variable, atom.type.kind, atom.type.bytes, atom.depth};
  if (const auto found = interned_.find(key); found != interned_.end())
    return Poly::of(found->second);
  if (atom.isPiecewise()) {
    atom.intricacy = 1;
    for (const Poly &operand : atom.operands)
      for (const Poly::Term &term : operand.terms())
        if (term.monomial.size() == 1)
          atom.intricacy = std::min(atom.intricacy + atoms_[term.monomial.front()].intricacy, 1000);
  }
  const Poly result = fresh(std::move(atom));
  interned_.emplace(std::move(key), atoms_.size() - 1);
  return result;
}

Poly Values::min(const Poly &a, const Poly &b) { return extreme(AtomKind::Min, a, b); }
Poly Values::max(const Poly &a, const Poly &b) { return extreme(AtomKind::Max, a, b); }

Poly Values::extreme(AtomKind kind, const Poly &a, const Poly &b) {
  const bool isMax = kind == AtomKind::Max;
  const auto beats = [&](const Poly &x, const Poly &y) {
    return isNonNegative(isMax ? x - y : y - x);
  };
  std::vector<Poly> kept;
  const auto add = [&](const Poly &value) {
    if (llvm::any_of(kept, [&](const Poly &other) { return beats(other, value); }))
      return;
    llvm::erase_if(kept, [&](const Poly &other) { return beats(value, other); });
    kept.push_back(value);
  };
  for (const Poly &value : {a, b}) {
    const auto id = value.atom();
    if (id && atoms_[*id].kind == kind)
      llvm::for_each(atoms_[*id].operands, add);
    else
      add(value);
  }
  if (kept.size() == 1)
    return kept.front();
  std::sort(kept.begin(), kept.end());
  Atom atom{.kind = kind, .operands = kept};
  // A constant operand sorts first.
  (isMax ? atom.lower : atom.upper) = kept.front();
  const auto nonNegative = [&](const Poly &value) { return isNonNegative(value); };
  if (!kept.front().constant() || !isMax)
    if (isMax ? llvm::any_of(kept, nonNegative) : llvm::all_of(kept, nonNegative))
      atom.lower = 0;
  return intern(std::move(atom));
}

Poly Values::select(const Poly &condition, const Poly &a, const Poly &b) {
  if (const auto known = condition.constant())
    return *known != 0 ? a : b;
  if (a == b)
    return a;
  if (a == 1 && b == 0)
    return condition;
  if (a == 0 && b == 1)
    return negate(condition);
  Atom atom{.kind = AtomKind::Select, .operands = {condition, a, b}};
  if (const auto difference = (a - b).constant()) {
    atom.lower = *difference < 0 ? a : b;
    atom.upper = *difference < 0 ? b : a;
  } else if (isNonNegative(a) && isNonNegative(b)) {
    atom.lower = 0;
  }
  return intern(std::move(atom));
}

Poly Values::floor(const Poly &a, std::int64_t divisor) {
  const auto [whole, rest] = divide(a, divisor);
  if (const auto known = rest.constant())
    return whole + llvm::divideFloorSigned(*known, divisor);
  Atom atom{.kind = AtomKind::Floor, .operands = {a, divisor}};
  if (isNonNegative(a))
    atom.lower = 0;
  return intern(std::move(atom));
}

Poly Values::modulo(const Poly &a, std::int64_t divisor) {
  const Poly rest = divide(a, divisor).remainder;
  if (const auto known = rest.constant())
    return llvm::mod(*known, divisor);
  return intern(
      {.kind = AtomKind::Modulo, .operands = {rest, divisor}, .lower = 0, .upper = divisor - 1});
}

Poly Values::quotient(const Poly &a, const Poly &b) {
  const auto divisor = b.constant();
  if (!divisor || *divisor == 0) {
    Atom atom{.kind = AtomKind::Quotient, .operands = {a, b}};
    if (isNonNegative(a) && isNonNegative(b)) {
      atom.lower = 0;
      atom.upper = a;
    }
    return intern(std::move(atom));
  }
  if (*divisor < 0)
    return -quotient(a, -b);
  return select(atLeast(a, 0), floor(a, *divisor), -floor(-a, *divisor));
}

Poly Values::remainder(const Poly &a, const Poly &b) {
  if (const std::int64_t size = std::abs(b.constant().value_or(0)); size != 0) {
    const Poly sign = atLeast(a, 0);
    if (sign.constant())
      return sign == 1 ? modulo(a, size) : -modulo(-a, size);
    return intern({.kind = AtomKind::Select,
                   .operands = {sign, modulo(a, size), -modulo(-a, size)},
                   .lower = 1 - size,
                   .upper = size - 1});
  }
  const Poly most = max(max(b, -b) - 1, 0);
  return intern({.kind = AtomKind::Remainder,
                 .operands = {a, b},
                 .lower = isNonNegative(a) ? Poly(0) : -most,
                 .upper = most});
}

Poly Values::atLeast(const Poly &a, const Poly &b) {
  const Poly difference = a - b;
  if (isNonNegative(difference))
    return 1;
  const Poly opposite = -difference - 1;
  if (isNonNegative(opposite))
    return 0;
  // One atom serves a test and its opposite, so that the two are seen to cover all cases.
  if (leadsNegative(difference))
    return negate(intern(logicalAtom(AtomKind::NonNegative, {opposite})));
  return intern(logicalAtom(AtomKind::NonNegative, {difference}));
}

Poly Values::equal(const Poly &a, const Poly &b) {
  const Poly difference = a - b;
  if (const auto known = difference.constant())
    return *known == 0 ? 1 : 0;
  if (isNonNegative(difference - 1) || isNonNegative(-difference - 1))
    return 0;
  return intern(
      logicalAtom(AtomKind::Zero, {leadsNegative(difference) ? -difference : difference}));
}

Poly Values::both(const Poly &a, const Poly &b) {
  if (a == 0 || b == 0 || a + b == 1)
    return 0;
  if (a == 1 || a == b)
    return b;
  if (b == 1)
    return a;
  return intern(logicalAtom(AtomKind::And, {a, b}));
}

int Values::depth(const Monomial &monomial) const {
  int deepest = 0;
  for (const AtomId id : monomial)
    deepest = std::max(deepest, atoms_[id].depth);
  return deepest;
}

int Values::depth(const Poly &value) const {
  int deepest = 0;
  for (const Poly::Term &term : value.terms())
    deepest = std::max(deepest, depth(term.monomial));
  return deepest;
}

bool Values::isNonNegative(const Poly &value, int effort) const {
  if (const auto known = value.constant())
    return *known >= 0;
  if (effort == 0)
    return false;
  // Put the newest atom at whichever of its bounds makes the value least.
  AtomId newest = 0;
  for (const Poly::Term &term : value.terms())
    if (!term.monomial.empty())
      newest = std::max(newest, term.monomial.back());
  const auto [factor, rest] = divide(value, Poly::of(newest));
  const Atom &atom = atoms_[newest];
  const int less = factor.constant() ? effort - 1 : effort / 2;
  if (atom.lower && isNonNegative(factor, less))
    return isNonNegative(rest + factor * *atom.lower, less);
  if (atom.upper && isNonNegative(-factor, less))
    return isNonNegative(rest + factor * *atom.upper, less);
  return false;
}

bool Values::anyAtom(const Poly &value, llvm::function_ref<bool(AtomId)> test) const {
  llvm::SmallDenseSet<AtomId, 16> seen;
  llvm::SmallVector<const Poly *> pending{&value};
  while (!pending.empty())
    for (const Poly::Term &term : pending.pop_back_val()->terms())
      for (const AtomId id : term.monomial) {
        if (!seen.insert(id).second)
          continue;
        if (test(id))
          return true;
        for (const Poly &operand : atoms_[id].operands)
          pending.push_back(&operand);
      }
  return false;
}

Poly Values::rebuild(Atom atom) {
  const std::vector<Poly> &operands = atom.operands;
  switch (atom.kind) {
  case AtomKind::Min:
  case AtomKind::Max: {
    Poly result = operands.front();
    for (const Poly &operand : operands)
      result = extreme(atom.kind, result, operand);
    return result;
  }
  case AtomKind::Floor:
    return floor(operands[0], operands[1].constantTerm());
  case AtomKind::Modulo:
    return modulo(operands[0], operands[1].constantTerm());
  case AtomKind::Quotient:
    return quotient(operands[0], operands[1]);
  case AtomKind::Remainder:
    return remainder(operands[0], operands[1]);
  case AtomKind::Select:
    if (atom.type.kind == ir::TypeKind::Pointer)
      return intern(std::move(atom));
    return select(operands[0], operands[1], operands[2]);
  case AtomKind::NonNegative:
    return atLeast(operands[0], 0);
  case AtomKind::Zero:
    return equal(operands[0], 0);
  case AtomKind::And:
    return both(operands[0], operands[1]);
  default:
    return intern(std::move(atom));
  }
}

Poly Values::substitute(const Poly &value, const std::map<AtomId, Poly> &replacements) {
  std::map<AtomId, Poly> done = replacements;
  const auto replace = [&](const auto &self, const Poly &poly) -> Poly {
    Poly sum;
    for (const Poly::Term &term : poly.terms()) {
      Poly product = term.coefficient;
      for (const AtomId id : term.monomial) {
        if (!done.contains(id)) {
          Atom atom = atoms_[id];
          for (Poly &operand : atom.operands)
            operand = self(self, operand);
          const bool same = atom.operands == atoms_[id].operands;
          done.emplace(id, same ? Poly::of(id) : rebuild(std::move(atom)));
        }
        product = product * done.at(id);
      }
      sum += product;
    }
    return sum;
  };
  return replace(replace, value);
}

} // namespace quern::analysis
