#include "frontend/c/values.h"

#include "frontend/c/library.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <array>
#include <charconv>

namespace quern::frontend::c {

using ir::BinaryOp;
using ir::IntrinsicOp;
using ir::TypeKind;

std::optional<std::int64_t> literalValue(const ir::ExprPtr &expr) {
  const auto *literal = expr->as<ir::IntLiteral>();
  return literal != nullptr ? std::optional(literal->value) : std::nullopt;
}

const ir::Variable *plainVariable(const ir::ExprPtr &expr) {
  const auto *ref = expr->as<ir::Ref>();
  return ref != nullptr && !ref->base && ref->subscripts.empty() ? ref->variable : nullptr;
}

ir::ExprPtr number(std::int64_t value, ir::Type type) {
  if (type.kind == TypeKind::Real)
    return realLiteral(static_cast<double>(value), type);
  const auto bits = static_cast<unsigned>(8 * type.bytes);
  if (type.kind == TypeKind::Logical)
    return ir::integer(value != 0 ? 1 : 0, type);
  if (type.kind == TypeKind::Integer)
    return ir::integer(llvm::SignExtend64(value, bits), type);
  return ir::integer(value & llvm::maskTrailingOnes<std::uint64_t>(bits), type);
}

ir::ExprPtr realLiteral(double value, ir::Type type) {
  std::array<char, 64> buffer{};
  const auto written = type.bytes == 4
                           ? std::to_chars(buffer.begin(), buffer.end(), static_cast<float>(value))
                           : std::to_chars(buffer.begin(), buffer.end(), value);
  std::string digits(buffer.begin(), written.ptr);
  if (digits.find_first_of(".e") == std::string::npos)
    digits += ".0";
  return ir::make(type, ir::RealLiteral{std::move(digits)});
}

ir::ExprPtr convertScalar(const ir::ExprPtr &value, ir::Type type) {
  if (value->type == type)
    return value;
  if (const auto known = literalValue(value))
    if (type.kind != TypeKind::Real || llvm::isUInt<24>(*known))
      return number(*known, type);
  const auto *inner = value->as<ir::Unary>();
  if (type == ir::Int64 && inner != nullptr && inner->op == ir::UnaryOp::Convert &&
      value->type == ir::Type{TypeKind::Unsigned, 8} && isIntegral(inner->operand->type))
    return convertScalar(inner->operand, type);
  return ir::convert(type.kind == TypeKind::Logical ? truth(value) : value, type);
}

ir::ExprPtr truth(const ir::ExprPtr &value) {
  if (const auto known = literalValue(value))
    return ir::logical(*known != 0);
  const auto *converted = value->as<ir::Unary>();
  if (converted != nullptr && converted->op == ir::UnaryOp::Convert &&
      converted->operand->type.kind == TypeKind::Logical)
    return truth(converted->operand);
  if (value->type.kind == TypeKind::Logical)
    return ir::convert(value, ir::Logical);
  return ir::binary(BinaryOp::NotEqual, value, number(0, value->type));
}

ir::ExprPtr negation(const ir::ExprPtr &condition) {
  if (const auto known = literalValue(condition))
    return ir::logical(*known == 0);
  const auto *negated = condition->as<ir::Unary>();
  if (negated != nullptr && negated->op == ir::UnaryOp::Not)
    return negated->operand;
  return ir::unary(ir::UnaryOp::Not, condition);
}

ir::ExprPtr scaled(const ir::ExprPtr &count, const ir::ExprPtr &bytes) {
  const ir::ExprPtr wide = convertScalar(count, ir::Int64);
  const auto a = literalValue(wide);
  const auto b = literalValue(bytes);
  if (a && b)
    return ir::integer(static_cast<std::uint64_t>(*a) * static_cast<std::uint64_t>(*b));
  return a == 0 ? wide : ir::binary(BinaryOp::Multiply, wide, bytes);
}

ir::ExprPtr shifted(const ir::ExprPtr &count, std::int64_t amount) {
  const ir::ExprPtr wide = convertScalar(count, ir::Int64);
  if (const auto known = literalValue(wide); known && llvm::isInt<63>(*known))
    return ir::integer(*known + amount);
  return ir::binary(amount < 0 ? BinaryOp::Subtract : BinaryOp::Add, wide,
                    ir::integer(std::abs(amount)));
}

bool mayHaveEffects(const ir::ExprPtr &expr) {
  const auto *intrinsic = expr->as<ir::Intrinsic>();
  const auto function = intrinsic != nullptr ? mathFunction(intrinsic->spelling) : std::nullopt;
  return expr->as<ir::Call>() != nullptr || (function && function->setsErrno) ||
         llvm::any_of(ir::operands(*expr), mayHaveEffects);
}

bool isCheap(const ir::ExprPtr &expr) {
  const auto isHarmlessDivisor = [](const ir::ExprPtr &divisor) {
    const std::int64_t known = literalValue(divisor).value_or(0);
    return known != 0 && known != -1;
  };
  const bool cheap = std::visit(
      ir::Overloaded{[&](const ir::Ref &) { return plainVariable(expr) != nullptr; },
                     [&](const ir::Binary &node) {
                       return node.op != BinaryOp::Divide || isHarmlessDivisor(node.right);
                     },
                     [&](const ir::Intrinsic &node) {
                       if (node.op == IntrinsicOp::Remainder)
                         return isHarmlessDivisor(node.arguments.back());
                       return node.op != IntrinsicOp::Library && node.op != IntrinsicOp::Other;
                     },
                     [](const ir::Call &) { return false; }, [](const auto &) { return true; }},
      expr->node);
  return cheap && llvm::all_of(ir::operands(*expr), isCheap);
}

ir::ExprPtr selection(const ir::ExprPtr &condition, const ir::ExprPtr &a, const ir::ExprPtr &b) {
  const auto *test = condition->as<ir::Binary>();
  const bool orders = test != nullptr && !ir::hasCall(condition) &&
                      (test->op == BinaryOp::Less || test->op == BinaryOp::LessEqual ||
                       test->op == BinaryOp::Greater || test->op == BinaryOp::GreaterEqual);
  if (orders && isIntegral(a->type)) {
    const bool less = test->op == BinaryOp::Less || test->op == BinaryOp::LessEqual;
    if (ir::alike(test->left, a) && ir::alike(test->right, b))
      return ir::intrinsic(less ? IntrinsicOp::Min : IntrinsicOp::Max, {a, b});
    if (ir::alike(test->left, b) && ir::alike(test->right, a))
      return ir::intrinsic(less ? IntrinsicOp::Max : IntrinsicOp::Min, {a, b});
  }
  const auto isSafe = [&](const ir::ExprPtr &arm) {
    return isCheap(arm) || (orders && (ir::alike(test->left, arm) || ir::alike(test->right, arm)));
  };
  // The operands of a Select have no order, and a call in the condition could change the others.
  if (!isSafe(a) || !isSafe(b) || ir::hasCall(condition))
    return nullptr;
  return ir::intrinsic(IntrinsicOp::Select, {a, b, condition});
}

} // namespace quern::frontend::c
