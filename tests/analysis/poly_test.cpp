#include "formulas.h"

#include <gtest/gtest.h>

namespace quern::analysis::test {
namespace {

constexpr unsigned Seeds = 500;

Poly polynomial(Formulas &formulas) {
  Poly result = formulas.affine().value;
  for (std::int64_t degree = formulas.between(1, 3); degree > 1; --degree) {
    result = result * formulas.affine().value;
    result += formulas.affine().value;
  }
  return result;
}

TEST(Poly, ArithmeticAgreesWithIntegers) {
  for (unsigned seed = 0; seed < Seeds; ++seed) {
    Formulas formulas(seed);
    const Poly a = polynomial(formulas);
    const Poly b = polynomial(formulas);
    const Poly result = (a * b) - a + b;
    for (const Point &point : Formulas::points()) {
      const std::int64_t x = formulas.evaluate(a, point);
      const std::int64_t y = formulas.evaluate(b, point);
      ASSERT_EQ(formulas.evaluate(result, point), (x * y) - x + y) << "seed " << seed;
    }
  }
}

TEST(Poly, EqualValuesHaveOneForm) {
  for (unsigned seed = 0; seed < Seeds; ++seed) {
    Formulas formulas(seed);
    const Poly a = polynomial(formulas);
    const Poly b = polynomial(formulas);
    const Poly c = polynomial(formulas);
    ASSERT_EQ((a + b) * c, (c * b) + (a * c)) << "seed " << seed;
    ASSERT_EQ((a + b - a - b).constant(), 0) << "seed " << seed;
    ASSERT_EQ((a < b) + (b < a) + (a == b), 1) << "seed " << seed;
  }
}

TEST(Poly, DivisionLosesNothingAndFindsFactors) {
  for (unsigned seed = 0; seed < Seeds; ++seed) {
    Formulas formulas(seed);
    const Poly a = polynomial(formulas);
    const Poly b = polynomial(formulas);
    const auto [quotient, remainder] = divide(a, b);
    ASSERT_EQ((quotient * b) + remainder, a) << "seed " << seed;
    ASSERT_EQ(divide(a * b, b).remainder, 0) << "seed " << seed;
  }
}

TEST(Poly, OverflowIsRefused) {
  const Poly large = Poly::of(0) * (std::int64_t{1} << 40);
  EXPECT_THROW(large * large, TooComplex);
}

} // namespace
} // namespace quern::analysis::test
