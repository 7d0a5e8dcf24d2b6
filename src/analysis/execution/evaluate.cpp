// The values of expressions. One that is neither integer nor logical has the value 0, and is
// evaluated only for what it reads and calls.
#include "analysis/execution/machine.h"
#include "ir/walk.h"

#include <llvm/Support/MathExtras.h>

#include <cmath>

namespace quern::analysis {
namespace {

using ir::BinaryOp;
using ir::IntrinsicOp;
using ir::TypeKind;

// Costs, in simple operations.
constexpr double DivisionCost = 4;
constexpr double LibraryCost = 20;

bool isInteger(const ir::ExprPtr &expr) { return ir::isIntegral(expr->type); }

/// Whether a real expression has the form of one that is never negative.
bool looksNonNegative(const ir::ExprPtr &expr) {
  const auto parts = ir::operands(*expr);
  if (const auto *node = expr->as<ir::Intrinsic>())
    return (node->op == IntrinsicOp::Abs && !isInteger(expr)) ||
           (node->op == IntrinsicOp::Max && llvm::any_of(parts, looksNonNegative)) ||
           (node->op == IntrinsicOp::Min && llvm::all_of(parts, looksNonNegative));
  if (const auto *node = expr->as<ir::Binary>())
    return !isInteger(expr) && llvm::all_of(parts, looksNonNegative) &&
           (node->op == BinaryOp::Add || node->op == BinaryOp::Multiply ||
            node->op == BinaryOp::Divide);
  if (const auto *node = expr->as<ir::Unary>())
    return node->op == ir::UnaryOp::Parentheses && looksNonNegative(node->operand);
  if (const auto *literal = expr->as<ir::RealLiteral>())
    return !literal->digits.starts_with('-');
  return ir::constantValue(expr).value_or(-1) >= 0;
}

} // namespace

Poly Machine::evaluate(const ir::ExprPtr &expr) {
  Poly value = std::visit(
      ir::Overloaded{[&](const ir::IntLiteral &node) {
                       return llvm::isInt<48>(node.value) ? Poly(node.value) : unknown(expr);
                     },
                     [&](const ir::Ref &) { return read(expr); },
                     [&](const ir::Unary &node) { return evaluate(expr, node); },
                     [&](const ir::Binary &node) { return evaluate(expr, node); },
                     [&](const ir::Intrinsic &node) { return evaluate(expr, node); },
                     [&](const ir::Call &node) { return call(node, expr->type); },
                     [&](const ir::ProcedureRef &node) {
                       if (isTracked(expr->type))
                         return addressOf(expr);
                       effect(ObstacleKind::UnknownCall, node.name);
                       return Poly();
                     },
                     [&](const ir::OpaqueExpr &node) {
                       if (frames_.size() == 1)
                         effect(ObstacleKind::Unsupported, node.what);
                       for (const ir::ExprPtr &operand : node.operands)
                         touchAll(operand, false);
                       return unknown(expr);
                     },
                     [](const auto &) { return Poly(); }},
      expr->node);
  return isInteger(expr) ? fitted(value, expr) : value;
}

Poly Machine::evaluateMaybe(const ir::ExprPtr &expr) {
  if (!ir::hasCall(expr) || graph_.summarize(ir::Stmt{{}, ir::CallStmt{expr}}).written.empty())
    return evaluate(expr);
  const Poly happens = values_.unknownLogical(std::max(depth_, 1));
  Path skipped = *path_;
  skipped.guard.push_back(negate(happens));
  assume(happens);
  Poly value = evaluate(expr);
  path_ = join(std::move(path_), std::move(skipped));
  return value;
}

Poly Machine::evaluateAs(const ir::ExprPtr &expr, ir::Type type) {
  Poly value = evaluate(expr);
  const ir::Type from = expr->type;
  if (from == type)
    return value;
  if (!isTracked(type))
    return {};
  const auto converted =
      std::make_shared<const ir::Expr>(ir::Expr{type, ir::Unary{ir::UnaryOp::Convert, expr}});
  if (!isTracked(from))
    return unknown(converted, looksNonNegative(expr) && type.kind == TypeKind::Integer
                                  ? Interval{0, {}}
                                  : Interval{});
  if (from.kind == TypeKind::Logical)
    return value;
  if (type.kind == TypeKind::Logical)
    return negate(values_.equal(exact(value, expr), 0));
  if (from.kind == TypeKind::Pointer)
    observeAddress(value);
  if (type.bytes > from.bytes)
    return from.kind == TypeKind::Unsigned ? exact(value, expr) : value;
  // An unsigned value above the signed range turns negative.
  if (from.kind == TypeKind::Unsigned && type.kind == TypeKind::Integer && type.bytes == 4 &&
      !value.constant() && !isWithin(value, INT32_MIN, INT32_MAX) &&
      values_.anyAtom(value, [&](AtomId id) {
        return values_[id].type.kind == TypeKind::Unsigned && values_[id].depth > 0;
      }))
    return unknown(converted);
  value = fitted(value, converted);
  return type.bytes < from.bytes && type.kind == TypeKind::Integer ? exact(value, converted)
                                                                   : value;
}

Poly Machine::evaluate(const ir::ExprPtr &expr, const ir::Unary &node) {
  switch (node.op) {
  case ir::UnaryOp::Negate:
    return -evaluate(node.operand);
  case ir::UnaryOp::Not: {
    const Poly operand = evaluate(node.operand);
    return expr->type.kind == TypeKind::Logical ? negate(operand) : unknown(expr);
  }
  case ir::UnaryOp::Parentheses:
    return evaluate(node.operand);
  case ir::UnaryOp::Convert:
    return evaluateAs(node.operand, expr->type);
  case ir::UnaryOp::Address:
    if (expr->type.kind == TypeKind::Pointer)
      return addressOf(*node.operand->as<ir::Ref>());
    effect(ObstacleKind::Unsupported, "the address of a variable");
    break;
  }
  return unknown(expr);
}

Poly Machine::compare(BinaryOp op, const Poly &left, const Poly &right) {
  if (op == BinaryOp::Equal && isProcedure(left) && isProcedure(right))
    return left == right ? 1 : 0;
  switch (op) {
  case BinaryOp::Less:
    return values_.atLeast(right, left + 1);
  case BinaryOp::LessEqual:
    return values_.atLeast(right, left);
  case BinaryOp::Greater:
    return values_.atLeast(left, right + 1);
  case BinaryOp::GreaterEqual:
    return values_.atLeast(left, right);
  case BinaryOp::Equal:
  case BinaryOp::Equivalent:
    return values_.equal(left, right);
  default:
    return negate(values_.equal(left, right));
  }
}

Poly Machine::power(const ir::ExprPtr &expr, const Poly &base, const Poly &exponent) {
  const std::int64_t count = exponent.constant().value_or(-1);
  const auto known = base.constant();
  const bool small =
      known ? static_cast<double>(count) * std::log2(std::abs(*known) + 1) < 60 : count <= 2;
  if (count < 0 || count > 60 || !small)
    return unknown(expr);
  Poly result = 1;
  for (std::int64_t done = 0; done < count; ++done)
    result = result * base;
  return result;
}

Poly Machine::evaluate(const ir::ExprPtr &expr, const ir::Binary &node) {
  const bool skips = node.op == BinaryOp::And || node.op == BinaryOp::Or;
  const Poly left = skips ? evaluateMaybe(node.left) : evaluate(node.left);
  const Poly right = skips ? evaluateMaybe(node.right) : evaluate(node.right);
  const bool library = node.op == BinaryOp::Power && !isInteger(node.right);
  trace_.callsLibrary |= library;
  if (!isInteger(expr) || node.op == BinaryOp::Divide)
    charge((library                       ? LibraryCost
            : node.op == BinaryOp::Divide ? DivisionCost
                                          : 1) *
           (expr->type.kind == TypeKind::Complex ? 3 : 1));
  const ir::Type type = node.left->type;
  if (type.kind == TypeKind::Pointer && (node.op == BinaryOp::Add || node.op == BinaryOp::Subtract))
    return node.op == BinaryOp::Add ? left + right : left - right;
  if (!isTracked(type) || type.kind != node.right->type.kind)
    return unknown(expr);
  if (type.kind == TypeKind::Pointer && left != 0 && right != 0)
    observeAddress(left - right);

  const auto isLarge = [](const Poly &value) {
    return llvm::any_of(value.terms(),
                        [](const Poly::Term &term) { return !llvm::isInt<30>(term.coefficient); });
  };
  switch (node.op) {
  case BinaryOp::Add:
    return left + right;
  case BinaryOp::Subtract:
    return left - right;
  case BinaryOp::Multiply:
    return isLarge(left) || isLarge(right) ? unknown(expr) : left * right;
  case BinaryOp::Divide: {
    const Poly dividend = exact(left, node.left);
    const Poly divisor = exact(right, node.right);
    if (type.kind == TypeKind::Unsigned &&
        !(values_.isNonNegative(dividend) && values_.isNonNegative(divisor)))
      return unknown(expr);
    return values_.quotient(dividend, divisor);
  }
  case BinaryOp::Power:
    return power(expr, left, right);
  case BinaryOp::And:
    return isInteger(expr) ? unknown(expr) : values_.both(left, right);
  case BinaryOp::Or:
    return isInteger(expr) ? unknown(expr) : values_.either(left, right);
  case BinaryOp::MakeComplex:
    return {};
  default:
    break;
  }
  if (isInteger(expr))
    return unknown(expr);
  const Poly a = exact(left, node.left);
  const Poly b = exact(right, node.right);
  const bool orders = node.op != BinaryOp::Equal && node.op != BinaryOp::NotEqual;
  if (orders && type.kind == TypeKind::Unsigned &&
      !(values_.isNonNegative(a) && values_.isNonNegative(b)))
    return unknown(expr);
  return compare(node.op, a, b);
}

Poly Machine::evaluateBits(const ir::ExprPtr &expr, IntrinsicOp op, const Poly &left,
                           const Poly &right) {
  const std::int64_t known = right.constant().value_or(-1);
  if (op != IntrinsicOp::BitAnd) {
    if (known < 0 || known > 30)
      return unknown(expr);
    const std::int64_t scale = std::int64_t{1} << known;
    return op == IntrinsicOp::ShiftLeft ? left * scale : values_.floor(left, scale);
  }
  if (known > 0 && known <= INT32_MAX && llvm::isMask_64(known))
    return values_.modulo(left, known + 1);
  for (const Poly &mask : {right, left})
    if (values_.isNonNegative(mask))
      return unknown(expr, {0, mask});
  return unknown(expr);
}

Poly Machine::evaluate(const ir::ExprPtr &expr, const ir::Intrinsic &node) {
  std::vector<Poly> arguments;
  for (const ir::ExprPtr &argument : node.arguments) {
    const Poly value =
        node.op == IntrinsicOp::Select ? evaluateMaybe(argument) : evaluate(argument);
    arguments.push_back(isInteger(argument) ? exact(value, argument) : value);
  }
  trace_.callsLibrary |= node.op == IntrinsicOp::Library;
  const bool slow = node.op == IntrinsicOp::Other || node.op == IntrinsicOp::Remainder ||
                    node.op == IntrinsicOp::Modulo;
  charge(node.op == IntrinsicOp::Library ? LibraryCost : slow ? DivisionCost : 1);
  if (node.op == IntrinsicOp::Select && expr->type.kind == TypeKind::Pointer)
    return selectPointer(arguments[2], arguments[0], arguments[1]);
  if (node.op == IntrinsicOp::Select && isTracked(expr->type))
    return values_.select(arguments[2], arguments[0], arguments[1]);
  if (!isInteger(expr) || !llvm::all_of(node.arguments, isInteger))
    return unknown(expr);

  const auto nonNegative = [&](const Poly &value) { return values_.isNonNegative(value); };
  if (expr->type.kind == TypeKind::Unsigned && node.op != IntrinsicOp::BitAnd &&
      !llvm::all_of(arguments, nonNegative))
    return node.op == IntrinsicOp::Remainder && nonNegative(arguments[1])
               ? unknown(expr, {0, values_.max(arguments[1] - 1, 0)})
               : unknown(expr);

  switch (node.op) {
  case IntrinsicOp::Min:
  case IntrinsicOp::Max: {
    Poly result = arguments.front();
    for (const Poly &argument : arguments)
      result = node.op == IntrinsicOp::Min ? values_.min(result, argument)
                                           : values_.max(result, argument);
    return result;
  }
  case IntrinsicOp::Abs:
    return values_.max(arguments[0], -arguments[0]);
  case IntrinsicOp::Remainder:
    return values_.remainder(arguments[0], arguments[1]);
  case IntrinsicOp::Modulo: {
    if (const std::int64_t divisor = arguments[1].constant().value_or(0); divisor > 0)
      return values_.modulo(arguments[0], divisor);
    return unknown(expr, {values_.min(arguments[1] + 1, 0), values_.max(arguments[1] - 1, 0)});
  }
  case IntrinsicOp::BitAnd:
  case IntrinsicOp::ShiftLeft:
  case IntrinsicOp::ShiftRight:
    return evaluateBits(expr, node.op, arguments[0], arguments[1]);
  default:
    return unknown(expr);
  }
}

} // namespace quern::analysis
