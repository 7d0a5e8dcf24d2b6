// Integer polynomials over atoms, in a normal form so that equal values compare equal.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <vector>

namespace quern::analysis {

/// Thrown when an analysis passes its budget. Whoever catches it assumes the worst.
struct TooComplex : std::runtime_error {
  TooComplex() : std::runtime_error("analysis budget exceeded") {}
};

/// Names an entry of Values. An atom's operands have lower numbers than it has.
using AtomId = std::uint32_t;
/// A product of atoms, in ascending order. The empty product is 1.
using Monomial = llvm::SmallVector<AtomId, 2>;

class Poly {
public:
  struct Term {
    Monomial monomial;
    std::int64_t coefficient = 0;

    bool operator==(const Term &) const = default;
  };

  Poly() = default;
  Poly(std::int64_t constant) : Poly({}, constant) {} // NOLINT(*-explicit-*): integers are Polys
  Poly(Monomial monomial, std::int64_t coefficient);
  static Poly of(AtomId atom) { return {Monomial{atom}, 1}; }

  /// By ascending degree, so a constant term is first and the leading term is last.
  [[nodiscard]] const std::vector<Term> &terms() const { return terms_; }
  [[nodiscard]] std::optional<std::int64_t> constant() const;
  [[nodiscard]] std::int64_t constantTerm() const;
  [[nodiscard]] std::optional<AtomId> atom() const;
  [[nodiscard]] std::size_t degree() const;
  [[nodiscard]] Poly filter(llvm::function_ref<bool(const Term &)> keep) const;

  /// These throw TooComplex if a coefficient overflows.
  friend Poly operator+(const Poly &a, const Poly &b);
  friend Poly operator*(const Poly &a, const Poly &b);
  friend Poly operator-(const Poly &a) { return a * -1; }
  friend Poly operator-(const Poly &a, const Poly &b) { return a + -b; }
  Poly &operator+=(const Poly &other) { return *this = *this + other; }
  Poly &operator-=(const Poly &other) { return *this = *this - other; }

  bool operator==(const Poly &) const = default;
  /// An arbitrary total order.
  bool operator<(const Poly &other) const;

private:
  std::vector<Term> terms_;
};

struct Division {
  Poly quotient;
  Poly remainder;
};

/// dividend = quotient * divisor + remainder, where the leading term of `divisor` divides no term
/// of the remainder.
Division divide(const Poly &dividend, const Poly &divisor);

} // namespace quern::analysis
