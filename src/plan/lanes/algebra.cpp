#include "plan/lanes/algebra.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {

using ir::BinaryOp;
using ir::TypeKind;
using ir::UnaryOp;

const ir::Variable *scalarOf(const ir::ExprPtr &expr) {
  const auto *ref = expr->as<ir::Ref>();
  return ref != nullptr && !ref->base && !ref->variable->isArray() ? ref->variable : nullptr;
}

bool Algebra::isArithmetic(const ir::Expr &expr) const {
  const auto isWhole = [](ir::Type type) { return ir::isIntegral(type) || type == ir::Pointer; };
  const ir::Type type = expr.type;
  if (!isWhole(type))
    return false;
  const bool isExact =
      type.bytes == 8 || (type.kind == TypeKind::Integer && type.bytes == 4 && !wraps_);
  if (const auto *binary = expr.as<ir::Binary>())
    return isExact && binary->op <= BinaryOp::Multiply;
  const auto *unary = expr.as<ir::Unary>();
  if (unary == nullptr)
    return false;
  if (const ir::Type from = unary->operand->type; unary->op == UnaryOp::Convert)
    return isWhole(from) && from.bytes <= 8 &&
           (type.bytes == 8 || (type.kind == TypeKind::Integer && from.bytes < type.bytes));
  return unary->op == UnaryOp::Parentheses || (unary->op == UnaryOp::Negate && isExact);
}

Poly Algebra::atom(const ir::ExprPtr &expr) {
  const ir::Variable *key =
      expr->as<ir::Ref>() != nullptr ? expr->as<ir::Ref>()->variable : nullptr;
  for (const auto &[variable, id] : llvm::make_range(interned_.equal_range(key)))
    if (ir::alike(atoms_[id], expr))
      return Poly::of(id);
  interned_.emplace(key, atoms_.size());
  atoms_.push_back(expr);
  return Poly::of(atoms_.size() - 1);
}

Poly Algebra::value(const ir::ExprPtr &expr) {
  if (const auto *literal = expr->as<ir::IntLiteral>())
    return literal->value;
  if (const ir::Variable *scalar = scalarOf(expr); known.contains(scalar))
    return known.at(scalar);
  const auto *unary = expr->as<ir::Unary>();
  if (unary != nullptr && unary->op == UnaryOp::Address)
    return address(unary->operand);
  if (!isArithmetic(*expr)) {
    const auto constant = ir::constantValue(expr);
    return constant ? *constant : atom(expr);
  }
  if (unary != nullptr)
    return value(unary->operand) * (unary->op == UnaryOp::Negate ? -1 : 1);
  const auto &[op, left, right] = *expr->as<ir::Binary>();
  const Poly first = value(left);
  return op == BinaryOp::Multiply ? first * value(right)
                                  : first + value(right) * (op == BinaryOp::Add ? 1 : -1);
}

std::vector<Poly> Algebra::strides(const ir::Ref &ref) {
  std::vector<Poly> result;
  result.reserve(ref.subscripts.size());
  for (const ir::ExprPtr &stride : ref.strides)
    result.push_back(value(stride));
  if (ref.base || ref.subscripts.empty())
    return result;
  result.emplace_back(ref.variable->type.bytes);
  for (const auto &[lower, upper] : llvm::drop_end(ref.variable->shape))
    result.push_back(result.back() * (value(upper) - value(lower) + 1));
  return result;
}

Poly Algebra::address(const ir::ExprPtr &ref) {
  const ir::Ref &node = *ref->as<ir::Ref>();
  Poly sum =
      node.base ? value(node.base) : atom(ir::unary(UnaryOp::Address, ir::ref(node.variable)));
  for (const auto [position, stride] : llvm::enumerate(strides(node)))
    sum += stride * (value(node.subscripts[position]) -
                     (node.base ? 0 : value(node.variable->shape[position].lower)));
  return sum;
}

ir::ExprPtr Algebra::expression(const Poly &value) const {
  ir::ExprPtr sum;
  for (const auto &[monomial, coefficient] : llvm::reverse(value.terms())) {
    ir::ExprPtr product = ir::integer(sum ? std::abs(coefficient) : coefficient);
    for (const analysis::AtomId id : monomial)
      product = ir::binary(BinaryOp::Multiply, product, ir::convert(atoms_[id], ir::Int64));
    sum = sum ? ir::binary(coefficient > 0 ? BinaryOp::Add : BinaryOp::Subtract, sum, product)
              : product;
  }
  return sum ? sum : ir::integer(0);
}

} // namespace quern::plan
