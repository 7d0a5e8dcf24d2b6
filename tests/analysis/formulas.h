// Random formulas in three small variables, each with its value at every point, worked out by
// plain arithmetic.
#pragma once

#include "analysis/symbolic/values.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <random>

namespace quern::analysis::test {

using Point = std::array<std::int64_t, 3>;

struct Formula {
  Poly value;
  /// Its value at each of Formulas::points().
  std::vector<std::int64_t> truth;
};

inline std::int64_t floorDivide(std::int64_t a, std::int64_t b) {
  return (a / b) - static_cast<std::int64_t>(a % b < 0);
}

/// Atoms 0, 1 and 2 are n in [-2, 3], of depth 0; i in [0, n + 2], of depth 1; and j in [-1, i], of
/// depth 2.
class Formulas {
public:
  static constexpr AtomId N = 0;
  static constexpr AtomId I = 1;
  static constexpr AtomId J = 2;

  explicit Formulas(unsigned seed) : random_(seed) {
    const Poly n = values.unknown(0, -2, 3);
    values.unknown(2, -1, values.unknown(1, 0, n + 2));
  }

  static const std::vector<Point> &points() {
    static const std::vector<Point> all = [] {
      std::vector<Point> result;
      for (std::int64_t n = -2; n <= 3; ++n)
        for (std::int64_t i = 0; i <= n + 2; ++i)
          for (std::int64_t j = -1; j <= i; ++j)
            result.push_back({n, i, j});
      return result;
    }();
    return all;
  }

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random_() % (high - low + 1));
  }

  Formula affine() {
    const Point factors{between(-2, 2), between(-2, 2), between(-1, 1)};
    const std::int64_t constant = between(-3, 3);
    Formula result{constant};
    for (const AtomId id : {N, I, J})
      result.value += Poly::of(id) * factors[id];
    for (const auto &[n, i, j] : points())
      result.truth.push_back(constant + (factors[N] * n) + (factors[I] * i) + (factors[J] * j));
    return result;
  }

  /// Without `nonlinear` it is piecewise affine.
  Formula integer(int levels, bool nonlinear) {
    if (levels == 0)
      return affine();
    const Formula a = integer(levels - 1, nonlinear);
    const Formula b = integer(static_cast<int>(between(0, levels - 1)), nonlinear);
    const std::int64_t c = between(1, 4);
    switch (between(0, nonlinear ? 10 : 5)) {
    case 0:
      return combine(a.value - b.value, a, b, std::minus());
    case 1:
      return combine(values.min(a.value, b.value), a, b,
                     [](auto x, auto y) { return std::min(x, y); });
    case 2:
      return combine(values.max(a.value, b.value), a, b,
                     [](auto x, auto y) { return std::max(x, y); });
    case 3:
      return combine(values.floor(a.value, c), a, a,
                     [&](auto x, auto) { return floorDivide(x, c); });
    case 4:
      return combine(values.remainder(a.value, c), a, a, [&](auto x, auto) { return x % c; });
    case 5:
      return select(logical(levels - 1, nonlinear), a, b);
    case 6:
      return combine(values.quotient(a.value, -c), a, a, [&](auto x, auto) { return x / -c; });
    case 7:
      return combine(values.quotient(a.value, b.value), a, b, quotient);
    case 8:
      return combine(values.remainder(a.value, b.value), a, b, remainder);
    default:
      return combine(a.value * b.value, a, b, std::multiplies());
    }
  }

  Formula logical(int levels, bool nonlinear) {
    const std::int64_t form = between(0, levels == 0 ? 2 : 4);
    if (form > 2) {
      const Formula a = logical(levels - 1, nonlinear);
      const Formula b = logical(levels - 1, nonlinear);
      return form == 3 ? combine(values.both(a.value, b.value), a, b, std::bit_and())
                       : combine(values.either(a.value, b.value), a, b, std::bit_or());
    }
    const Formula a = integer(levels, nonlinear);
    const Formula b = affine();
    return form == 0 ? combine(values.equal(a.value, b.value), a, b, std::equal_to())
                     : combine(values.atLeast(a.value, b.value), a, b, std::greater_equal());
  }

  /// Goes by the definitions of the atoms.
  [[nodiscard]] std::int64_t evaluate(const Poly &value, const Point &point) const {
    std::int64_t sum = 0;
    for (const Poly::Term &term : value.terms()) {
      std::int64_t product = term.coefficient;
      for (const AtomId id : term.monomial)
        product *= id < point.size() ? point[id] : evaluate(values[id], point);
      sum += product;
    }
    return sum;
  }

  Values values;

private:
  // Generated code divides by 1 where the divisor is 0.
  static std::int64_t quotient(std::int64_t a, std::int64_t b) { return b == 0 ? a : a / b; }
  static std::int64_t remainder(std::int64_t a, std::int64_t b) { return b == 0 ? 0 : a % b; }

  template <typename Operation>
  static Formula combine(Poly value, const Formula &a, const Formula &b, Operation operation) {
    Formula result{std::move(value)};
    for (const auto [x, y] : llvm::zip(a.truth, b.truth))
      result.truth.push_back(operation(x, y));
    return result;
  }

  Formula select(const Formula &condition, const Formula &a, const Formula &b) {
    Formula result{values.select(condition.value, a.value, b.value)};
    for (const auto [holds, x, y] : llvm::zip(condition.truth, a.truth, b.truth))
      result.truth.push_back(holds != 0 ? x : y);
    return result;
  }

  [[nodiscard]] std::int64_t evaluate(const Atom &atom, const Point &point) const {
    std::vector<std::int64_t> x;
    x.reserve(atom.operands.size());
    for (const Poly &operand : atom.operands)
      x.push_back(evaluate(operand, point));
    switch (atom.kind) {
    case AtomKind::Quotient:
      return quotient(x[0], x[1]);
    case AtomKind::Remainder:
      return remainder(x[0], x[1]);
    case AtomKind::Floor:
      return floorDivide(x[0], x[1]);
    case AtomKind::Modulo:
      return x[0] - (x[1] * floorDivide(x[0], x[1]));
    case AtomKind::Min:
      return std::ranges::min(x);
    case AtomKind::Max:
      return std::ranges::max(x);
    case AtomKind::Select:
      return x[0] != 0 ? x[1] : x[2];
    case AtomKind::NonNegative:
      return static_cast<std::int64_t>(x[0] >= 0);
    case AtomKind::Zero:
      return static_cast<std::int64_t>(x[0] == 0);
    case AtomKind::And:
      return x[0] & x[1];
    default:
      throw std::logic_error("an atom without a definition");
    }
  }

  std::mt19937 random_;
};

} // namespace quern::analysis::test
