// Integer expressions and addresses as polynomials, whose atoms are expressions.
//
//   real(8) :: a(5, n)           the address of a(m + 1, j) is &a + 8*m + 40*j - 40
#pragma once

#include "analysis/symbolic/poly.h"
#include "ir/program.h"

#include <map>

namespace quern::plan {

using analysis::Poly;

class Algebra {
public:
  /// With `wraps`, sums and products of 4-byte integers are atoms.
  explicit Algebra(bool wraps) : wraps_(wraps) {}

  Poly value(const ir::ExprPtr &expr);
  /// That of a Ref, in bytes.
  Poly address(const ir::ExprPtr &ref);
  /// For each subscript of a Ref, the bytes from one of its values to the next.
  std::vector<Poly> strides(const ir::Ref &ref);
  /// Whether it is a sum, a product, a sign or a widening, with the meaning that it has in algebra.
  [[nodiscard]] bool isArithmetic(const ir::Expr &expr) const;
  /// In 8-byte integers.
  [[nodiscard]] ir::ExprPtr expression(const Poly &value) const;
  [[nodiscard]] const ir::ExprPtr &operator[](analysis::AtomId id) const { return atoms_[id]; }

  /// Scalars that stand for their values.
  std::map<const ir::Variable *, Poly> known;

private:
  Poly atom(const ir::ExprPtr &expr);

  bool wraps_;
  std::vector<ir::ExprPtr> atoms_;
  /// By the variable of a Ref, and otherwise under null.
  std::multimap<const ir::Variable *, analysis::AtomId> interned_;
};

/// The variable that an expression is, if it is a named scalar.
const ir::Variable *scalarOf(const ir::ExprPtr &expr);

} // namespace quern::plan
