#include "analysis/symbolic/poly.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CheckedArithmetic.h>

#include <algorithm>

namespace quern::analysis {
namespace {

/// Leaves room to negate a coefficient and to add a few without overflow.
constexpr std::int64_t MaxCoefficient = std::int64_t{1} << 61;

std::int64_t checked(std::optional<std::int64_t> value) {
  if (!value || *value > MaxCoefficient || *value < -MaxCoefficient)
    throw TooComplex();
  return *value;
}

bool precedes(const Monomial &a, const Monomial &b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

} // namespace

Poly::Poly(Monomial monomial, std::int64_t coefficient) {
  if (coefficient != 0)
    terms_.push_back({std::move(monomial), checked(coefficient)});
}

std::optional<std::int64_t> Poly::constant() const {
  return degree() == 0 ? std::optional(constantTerm()) : std::nullopt;
}

std::int64_t Poly::constantTerm() const {
  return !terms_.empty() && terms_.front().monomial.empty() ? terms_.front().coefficient : 0;
}

std::optional<AtomId> Poly::atom() const {
  if (terms_.size() == 1 && degree() == 1 && terms_.front().coefficient == 1)
    return terms_.front().monomial.front();
  return std::nullopt;
}

std::size_t Poly::degree() const { return terms_.empty() ? 0 : terms_.back().monomial.size(); }

Poly Poly::filter(llvm::function_ref<bool(const Term &)> keep) const {
  Poly result;
  llvm::copy_if(terms_, std::back_inserter(result.terms_), keep);
  return result;
}

Poly operator+(const Poly &a, const Poly &b) {
  Poly sum;
  sum.terms_.reserve(a.terms_.size() + b.terms_.size());
  auto left = a.terms_.begin();
  auto right = b.terms_.begin();
  while (left != a.terms_.end() && right != b.terms_.end()) {
    if (left->monomial != right->monomial) {
      sum.terms_.push_back(precedes(left->monomial, right->monomial) ? *left++ : *right++);
      continue;
    }
    if (const std::int64_t total = checked(left->coefficient + right->coefficient); total != 0)
      sum.terms_.push_back({left->monomial, total});
    ++left;
    ++right;
  }
  sum.terms_.insert(sum.terms_.end(), left, a.terms_.end());
  sum.terms_.insert(sum.terms_.end(), right, b.terms_.end());
  return sum;
}

Poly operator*(const Poly &a, const Poly &b) {
  Poly product;
  for (const Poly::Term &right : b.terms_) {
    // Multiplying by one monomial keeps the order of terms.
    Poly row;
    row.terms_.reserve(a.terms_.size());
    for (const Poly::Term &left : a.terms_) {
      Monomial monomial;
      std::ranges::merge(left.monomial, right.monomial, std::back_inserter(monomial));
      row.terms_.push_back(
          {std::move(monomial), checked(llvm::checkedMul(left.coefficient, right.coefficient))});
    }
    product = product.terms_.empty() ? std::move(row) : product + row;
  }
  return product;
}

bool Poly::operator<(const Poly &other) const {
  return std::ranges::lexicographical_compare(
      terms_, other.terms_, [](const Term &a, const Term &b) {
        return a.monomial != b.monomial ? precedes(a.monomial, b.monomial)
                                        : a.coefficient < b.coefficient;
      });
}

Division divide(const Poly &dividend, const Poly &divisor) {
  if (divisor.terms().empty())
    return {0, dividend};
  const Poly::Term &lead = divisor.terms().back();
  const auto isMultiple = [&](const Poly::Term &term) {
    return term.coefficient % lead.coefficient == 0 &&
           std::ranges::includes(term.monomial, lead.monomial);
  };
  const auto overLead = [&](const Poly::Term &term) {
    Monomial monomial;
    std::ranges::set_difference(term.monomial, lead.monomial, std::back_inserter(monomial));
    return Poly(std::move(monomial), term.coefficient / lead.coefficient);
  };
  Division result;
  // The usual case needs no subtraction.
  if (divisor.terms().size() == 1) {
    result.remainder = dividend.filter(std::not_fn(isMultiple));
    for (const Poly::Term &term : llvm::make_filter_range(dividend.terms(), isMultiple))
      result.quotient += overLead(term);
    return result;
  }
  for (Poly rest = dividend; !rest.terms().empty();) {
    const Poly::Term top = rest.terms().back();
    if (isMultiple(top)) {
      const Poly factor = overLead(top);
      result.quotient += factor;
      rest -= factor * divisor;
    } else {
      const Poly term(top.monomial, top.coefficient);
      result.remainder += term;
      rest -= term;
    }
  }
  return result;
}

} // namespace quern::analysis
