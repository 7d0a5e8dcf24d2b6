// Where a machine's integers part from the mathematical ones. A value of unsigned type is kept
// modulo its range, and is brought into that range only where it matters: in a comparison, a
// division or a widening. A subscript is taken not to wrap.
#include "analysis/execution/machine.h"
#include "ir/tables.h"
#include "ir/walk.h"

#include <llvm/ADT/StringRef.h>

namespace quern::analysis {
namespace {

/// A product, or a coefficient above this, suggests a hash that may count on wrapping round.
constexpr std::int64_t LargestTameCoefficient = 64;

/// Whether computing `expr` early is safe, and reads nothing but the scalars that it names.
bool isPlainArithmetic(const ir::ExprPtr &expr) {
  const auto *ref = expr->as<ir::Ref>();
  const auto *binary = expr->as<ir::Binary>();
  const auto *intrinsic = expr->as<ir::Intrinsic>();
  const bool divides = (binary != nullptr && binary->op == ir::BinaryOp::Divide) ||
                       (intrinsic != nullptr && (intrinsic->op == ir::IntrinsicOp::Remainder ||
                                                 intrinsic->op == ir::IntrinsicOp::Modulo));
  return !(ref != nullptr && (ref->base || ref->variable->isArray() || expr->type.bytes == 0)) &&
         !(divides && ir::constantValue(ir::operands(*expr).back()).value_or(0) <= 0) &&
         !expr->as<ir::Call>() && !expr->as<ir::OpaqueExpr>() &&
         llvm::all_of(ir::operands(*expr), isPlainArithmetic);
}

/// Whether it converts a fixed part of COMMON, which any procedure can do at any time. Old code
/// keeps its sizes in real work arrays.
bool convertsCommon(const ir::ExprPtr &expr) {
  const auto *unary = expr->as<ir::Unary>();
  const auto *ref = unary != nullptr ? unary->operand->as<ir::Ref>() : nullptr;
  if (ref == nullptr || unary->op != ir::UnaryOp::Convert || ref->base ||
      ref->variable->storage->kind != ir::StorageKind::Common)
    return false;
  return llvm::all_of_zip(ir::operands(*unary->operand), ref->variable->shape,
                          [](const ir::ExprPtr &subscript, const ir::Dimension &dimension) {
                            return ir::constantValue(subscript) &&
                                   ir::constantValue(subscript) ==
                                       ir::constantValue(dimension.lower);
                          });
}

/// Whether it is the number of bytes between two pointers, give or take a constant.
bool isDistance(const ir::ExprPtr &expr) {
  const auto isAddress = [](const ir::ExprPtr &operand) {
    const auto *converted = operand->as<ir::Unary>();
    return converted != nullptr && converted->operand->type.kind == ir::TypeKind::Pointer;
  };
  const auto *sum = expr->as<ir::Binary>();
  if (sum == nullptr || (sum->op != ir::BinaryOp::Add && sum->op != ir::BinaryOp::Subtract))
    return false;
  return sum->right->as<ir::IntLiteral>() != nullptr
             ? isDistance(sum->left)
             : sum->op == ir::BinaryOp::Subtract && isAddress(sum->left) && isAddress(sum->right);
}

} // namespace

Interval Machine::rangeOf(ir::Type type) {
  if (type.kind == ir::TypeKind::Logical)
    return {0, 1};
  if (type.kind == ir::TypeKind::Unsigned && type.bytes <= 4)
    return {0, (std::int64_t{1} << (8 * type.bytes)) - 1};
  if (type.kind == ir::TypeKind::Integer && type.bytes <= 2)
    return {-(std::int64_t{1} << (8 * type.bytes - 1)),
            (std::int64_t{1} << (8 * type.bytes - 1)) - 1};
  return {};
}

Poly Machine::unknown(ir::Type type, const Interval &range) {
  const Interval limits = rangeOf(type);
  return values_.fresh({.type = type,
                        .depth = std::max(depth_, 1),
                        .lower = range.lower ? range.lower : limits.lower,
                        .upper = range.upper ? range.upper : limits.upper});
}

bool Machine::isInvariant(const ir::ExprPtr &expr) const {
  if (names_ == nullptr || labels_ == nullptr)
    return false;
  const bool isInHost = frames_.size() == 1 && path_->guard.empty() && isPlainArithmetic(expr);
  if (!isInHost && (frames_.front().procedure->source->language != ir::Language::Fortran ||
                    !convertsCommon(expr)))
    return false;
  bool invariant = true;
  ir::forEachExpr(expr, [&](const ir::ExprPtr &part) {
    if (const auto *ref = part->as<ir::Ref>()) {
      const ir::Variable &variable = *ref->variable;
      invariant &= !isModified(variable) && !belongsToCall(*variable.storage) &&
                   !variable.storage->escapes && variable.unmodelled.empty() &&
                   !(approach_.readsTables && ir::tableFormOf(variable));
    }
  });
  return invariant;
}

Poly Machine::unknown(const ir::ExprPtr &expr, const Interval &range) {
  if (!isTracked(expr->type))
    return {};
  if (depth_ > 0 && !isInvariant(expr))
    return unknown(expr->type, range);
  for (const auto &[known, value] : given_)
    if (ir::alike(known, expr))
      return value;
  const Interval limits = rangeOf(expr->type);
  const Poly value = values_.fresh({.kind = AtomKind::Given,
                                    .expr = expr,
                                    .type = expr->type,
                                    .lower = limits.lower,
                                    .upper = limits.upper});
  given_.emplace_back(expr, value);
  return value;
}

bool Machine::isWithin(const Poly &value, std::int64_t least, std::int64_t greatest) const {
  return values_.isNonNegative(value - least) && values_.isNonNegative(Poly(greatest) - value);
}

Poly Machine::exact(const Poly &value, const ir::ExprPtr &expr) {
  const ir::Type type = expr->type;
  if (type.kind == ir::TypeKind::Logical || type.kind == ir::TypeKind::Pointer ||
      (type == ir::Type{ir::TypeKind::Integer, 8} && isDistance(expr)))
    return value;
  if (type.kind == ir::TypeKind::Unsigned && type.bytes <= 4) {
    const std::int64_t size = std::int64_t{1} << (8 * type.bytes);
    if (const auto known = value.constant())
      return *known & (size - 1);
    if (isWithin(value, 0, size - 1))
      return value;
    if (isWithin(value, -size, size - 1))
      return value + values_.select(values_.atLeast(value, 0), 0, size);
    return unknown(expr);
  }
  // A product of sizes, which does not vary, is no hash.
  const bool tame = llvm::all_of(value.terms(), [&](const Poly::Term &term) {
    if (term.monomial.empty())
      return type.bytes > 4 || llvm::isInt<30>(term.coefficient);
    return std::abs(term.coefficient) <= LargestTameCoefficient &&
           (term.monomial.size() == 1 || values_.depth(value) == 0);
  });
  const bool wraps = frames_.back().procedure->source->wrapsIntegers;
  return value.constant() || value.atom() || (tame && !wraps) ||
                 isWithin(value, -INT32_MAX, INT32_MAX)
             ? value
             : unknown(expr);
}

Poly Machine::fitted(const Poly &value, const ir::ExprPtr &expr) {
  constexpr std::size_t MaxTerms = 64;
  const ir::Type type = expr->type;
  const auto bits = static_cast<unsigned>(std::min<std::int64_t>(8 * type.bytes, 48));
  const auto known = value.constant();
  if (known && type.kind == ir::TypeKind::Unsigned && type.bytes <= 4)
    return type.bytes == 4 ? Poly(llvm::SignExtend64(*known, bits)) : exact(value, expr);
  if (known)
    return llvm::isIntN(bits, *known) ? value : unknown(expr);
  if (value.terms().size() > MaxTerms || value.degree() > 4)
    return unknown(expr);
  const Interval limits = rangeOf(type);
  if (type.bytes >= 4 || expr->as<ir::Ref>() != nullptr || !limits.lower || !limits.upper)
    return value;
  return isWithin(value, limits.lower->constantTerm(), limits.upper->constantTerm())
             ? value
             : unknown(expr);
}

} // namespace quern::analysis
