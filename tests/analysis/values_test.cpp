#include "formulas.h"

#include <gtest/gtest.h>

namespace quern::analysis::test {
namespace {

constexpr unsigned Seeds = 2000;

TEST(Values, FoldingKeepsTheValue) {
  for (unsigned seed = 0; seed < Seeds; ++seed) {
    Formulas formulas(seed);
    for (const Formula &formula : {formulas.integer(3, true), formulas.logical(2, true)})
      for (const auto [point, truth] : llvm::zip(Formulas::points(), formula.truth))
        ASSERT_EQ(formulas.evaluate(formula.value, point), truth) << "seed " << seed;
  }
}

TEST(Values, WhatIsCalledNonNegativeIsSo) {
  unsigned proved = 0;
  for (unsigned seed = 0; seed < Seeds; ++seed) {
    Formulas formulas(seed);
    const Formula formula = formulas.integer(2, true);
    const auto [least, greatest] = std::ranges::minmax(formula.truth);
    ASSERT_FALSE(formulas.values.isNonNegative(formula.value - least - 1)) << "seed " << seed;
    ASSERT_FALSE(formulas.values.isNonNegative(greatest - 1 - formula.value)) << "seed " << seed;
    proved += static_cast<unsigned>(formulas.values.isNonNegative(formula.value));
  }
  EXPECT_GT(proved, Seeds / 20);
}

TEST(Values, SubstitutionReachesEveryLevel) {
  for (unsigned seed = 0; seed < Seeds; ++seed) {
    Formulas formulas(seed);
    const Poly value = formulas.integer(3, true).value;
    const Poly last = formulas.values.substitute(value, {{Formulas::J, Poly::of(Formulas::I)}});
    ASSERT_LT(formulas.values.depth(last), 2) << "seed " << seed;
    for (const auto &[n, i, j] : Formulas::points())
      ASSERT_EQ(formulas.evaluate(last, {n, i, j}), formulas.evaluate(value, {n, i, i}))
          << "seed " << seed;
  }
}

} // namespace
} // namespace quern::analysis::test
