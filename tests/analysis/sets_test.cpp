#include "analysis/symbolic/sets.h"
#include "formulas.h"

#include <gtest/gtest.h>

namespace quern::analysis::test {
namespace {

/// A random condition and the set where it holds.
struct Case {
  Case(unsigned seed, bool nonlinear)
      : formulas(seed), sets(formulas.values), condition(formulas.logical(1, nonlinear)) {}

  bool contains(const Set &within, const Point &point) {
    std::vector<Poly> pinned;
    for (const AtomId id : {Formulas::N, Formulas::I, Formulas::J}) {
      pinned.push_back(Poly::of(id) - point[id]);
      pinned.push_back(point[id] - Poly::of(id));
    }
    return !within.is_disjoint(sets.nonNegative(pinned));
  }

  /// Whether the condition has this truth for some j, with the point's n and i.
  [[nodiscard]] bool takes(bool truth, const Point &point) const {
    return llvm::any_of(llvm::zip(Formulas::points(), condition.truth), [&](const auto &entry) {
      const auto &[other, value] = entry;
      return other[Formulas::N] == point[Formulas::N] && other[Formulas::I] == point[Formulas::I] &&
             (value != 0) == truth;
    });
  }

  /// An atom that is too intricate stays an unknown, and the set is then only a superset.
  [[nodiscard]] bool isExact() const {
    return llvm::all_of(sets.monomials(set), [](const Monomial &monomial) {
      return monomial.size() == 1 && monomial.front() <= Formulas::J;
    });
  }

  Formulas formulas;
  Sets sets;
  Formula condition;
  Set set = sets.holds(condition.value);
};

constexpr unsigned Seeds = 150;

TEST(Sets, HoldsIsExactForPiecewiseAffineConditions) {
  unsigned exact = 0;
  for (unsigned seed = 0; seed < Seeds; ++seed) {
    Case c(seed, false);
    if (!c.isExact())
      continue;
    ++exact;
    for (const auto [point, truth] : llvm::zip(Formulas::points(), c.condition.truth))
      ASSERT_EQ(c.contains(c.set, point), truth != 0) << "seed " << seed;
  }
  EXPECT_GT(exact, Seeds * 9 / 10);
}

TEST(Sets, ExistsMissesNothingAndForAllInventsNothing) {
  for (unsigned seed = 0; seed < 2 * Seeds; ++seed) {
    Case c(seed, seed % 2 == 0);
    const Set some = c.sets.exists(c.set, 2);
    const Set shadow = c.sets.shadow(c.set, 2, {});
    // An unknown that stands for a formula in n and i alone is free, so either answer is right.
    const bool decided = llvm::all_of(c.sets.monomials(c.set), [&](const Monomial &monomial) {
      return c.isExact() || c.formulas.values.depth(monomial) == 2;
    });
    const Set every = c.sets.forAll(
        c.set, [&](const Monomial &monomial) { return c.formulas.values.depth(monomial) == 2; });
    for (const Point &point : Formulas::points()) {
      if (point[Formulas::J] != 0)
        continue;
      const bool sometimes = c.takes(true, point);
      const bool always = !c.takes(false, point);
      ASSERT_TRUE(!sometimes || c.contains(shadow, point)) << "seed " << seed;
      if (c.isExact()) {
        ASSERT_EQ(c.contains(some, point), sometimes) << "seed " << seed;
        ASSERT_EQ(c.contains(every, point), always) << "seed " << seed;
      } else {
        ASSERT_TRUE(!sometimes || c.contains(some, point)) << "seed " << seed;
        ASSERT_TRUE(!decided || always || !c.contains(every, point)) << "seed " << seed;
      }
    }
  }
}

TEST(Sets, BoundsAndCoverTakeInTheWholeSet) {
  for (unsigned seed = 0; seed < Seeds; ++seed) {
    Case c(seed, false);
    if (!c.isExact())
      continue;
    const Poly cover = c.sets.cover(c.set);
    const auto [lower, upper] = c.sets.bounds(c.set, Formulas::J);
    for (const auto [point, truth] : llvm::zip(Formulas::points(), c.condition.truth)) {
      if (truth == 0)
        continue;
      const std::int64_t j = point[Formulas::J];
      ASSERT_EQ(c.formulas.evaluate(cover, point), 1) << "seed " << seed;
      ASSERT_LE(c.formulas.evaluate(lower.value_or(j), point), j) << "seed " << seed;
      ASSERT_GE(c.formulas.evaluate(upper.value_or(j), point), j) << "seed " << seed;
    }
  }
}

} // namespace
} // namespace quern::analysis::test
