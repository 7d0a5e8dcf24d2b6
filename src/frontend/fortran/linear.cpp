#include "frontend/fortran/linear.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;

/// Larger numbers are left as they are written, so that no sum of products here overflows.
std::optional<std::int64_t> smallValue(const ExprPtr &expr) {
  const auto value = ir::constantValue(expr);
  return value && llvm::isInt<33>(*value) ? value : std::nullopt;
}

class Sum {
public:
  Sum &add(const ExprPtr &expr, std::int64_t factor) {
    if (llvm::isInt<24>(factor) && addParts(expr, factor))
      return *this;
    const auto found =
        llvm::find_if(terms_, [&](const Term &term) { return ir::alike(term.value, expr); });
    if (found == terms_.end())
      terms_.push_back({expr, factor});
    else
      found->factor += factor;
    return *this;
  }

  [[nodiscard]] ExprPtr expression() const {
    ExprPtr result;
    const auto append = [&](const ExprPtr &magnitude, bool isNegative) {
      if (result)
        result = ir::binary(isNegative ? BinaryOp::Subtract : BinaryOp::Add, result, magnitude);
      else
        result = isNegative ? ir::unary(ir::UnaryOp::Negate, magnitude) : magnitude;
    };
    for (const Term &term : terms_)
      if (term.factor != 0)
        append(ir::binary(BinaryOp::Multiply, ir::integer(std::abs(term.factor)),
                          ir::convert(term.value, ir::Int64)),
               term.factor < 0);
    if (!result)
      return ir::integer(constant_);
    append(ir::integer(std::abs(constant_)), constant_ < 0);
    return result;
  }

private:
  struct Term {
    ExprPtr value;
    std::int64_t factor = 0;
  };

  bool addParts(const ExprPtr &expr, std::int64_t factor) {
    if (const auto value = smallValue(expr)) {
      constant_ += *value * factor;
      return true;
    }
    if (const auto *node = expr->as<ir::Unary>()) {
      const ir::Type inner = node->operand->type;
      if (inner.kind != ir::TypeKind::Integer || inner.bytes > expr->type.bytes ||
          node->op == ir::UnaryOp::Not || node->op == ir::UnaryOp::Address)
        return false;
      add(node->operand, node->op == ir::UnaryOp::Negate ? -factor : factor);
      return true;
    }
    const auto *node = expr->as<ir::Binary>();
    if (node == nullptr)
      return false;
    if (node->op == BinaryOp::Add || node->op == BinaryOp::Subtract) {
      add(node->left, factor).add(node->right, node->op == BinaryOp::Add ? factor : -factor);
      return true;
    }
    const auto left = smallValue(node->left);
    const auto scale = left ? left : smallValue(node->right);
    if (node->op != BinaryOp::Multiply || !scale)
      return false;
    add(left ? node->right : node->left, factor * *scale);
    return true;
  }

  std::vector<Term> terms_;
  std::int64_t constant_ = 0;
};

} // namespace

ExprPtr plus(const ExprPtr &a, const ExprPtr &b) { return Sum().add(a, 1).add(b, 1).expression(); }

ExprPtr minus(const ExprPtr &a, const ExprPtr &b) {
  return Sum().add(a, 1).add(b, -1).expression();
}

ExprPtr times(const ExprPtr &a, const ExprPtr &b) {
  const ExprPtr product =
      ir::binary(BinaryOp::Multiply, ir::convert(a, ir::Int64), ir::convert(b, ir::Int64));
  return Sum().add(product, 1).expression();
}

ExprPtr countOf(const ExprPtr &lower, const ExprPtr &upper, const ExprPtr &step) {
  // The analyses tell the sign of an extent by which of its bounds they met first.
  const ExprPtr span = Sum().add(lower, -1).add(upper, 1).add(step, 1).expression();
  const auto knownSpan = smallValue(span);
  const std::int64_t knownStep = smallValue(step).value_or(0);
  if (knownSpan && knownStep != 0)
    return ir::integer(*knownSpan / knownStep);
  if (std::abs(knownStep) == 1)
    return times(span, step);
  return ir::binary(BinaryOp::Divide, span, ir::convert(step, ir::Int64));
}

std::optional<std::int64_t> distance(const ExprPtr &a, const ExprPtr &b) {
  return ir::constantValue(minus(a, b));
}

} // namespace quern::frontend
