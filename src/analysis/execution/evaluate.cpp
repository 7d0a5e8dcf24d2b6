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

/// A product, or a coefficient above this, suggests a hash that may count on wrapping round.
constexpr std::int64_t LargestTameCoefficient = 64;
constexpr std::size_t MaxTerms = 64;

bool isInteger(const ir::ExprPtr &expr) { return expr->type.kind == TypeKind::Integer; }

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

Poly Machine::unknown(ir::Type type) {
  const int depth = std::max(depth_, 1);
  return type.kind == TypeKind::Logical ? values_.unknownLogical(depth) : values_.unknown(depth);
}

Poly Machine::unknown(const ir::ExprPtr &expr, std::optional<Poly> lower,
                      std::optional<Poly> upper) {
  if (!isTracked(expr->type))
    return {};
  if (depth_ == 0 && isInteger(expr))
    return values_.fresh({.kind = AtomKind::Given, .expr = expr});
  if (!isInteger(expr))
    return unknown(expr->type);
  return values_.unknown(depth_, std::move(lower), std::move(upper));
}

Poly Machine::unlessWrapped(const Poly &value, const ir::ExprPtr &expr) {
  const bool tame = llvm::all_of(value.terms(), [](const Poly::Term &term) {
    return term.monomial.empty() ||
           (term.monomial.size() == 1 && std::abs(term.coefficient) <= LargestTameCoefficient);
  });
  const Poly limit = INT32_MAX;
  // A product of sizes, which does not vary, is no hash.
  const bool isSize =
      values_.depth(value) == 0 && llvm::all_of(value.terms(), [](const Poly::Term &term) {
        return term.monomial.empty() || std::abs(term.coefficient) <= LargestTameCoefficient;
      });
  if (tame || isSize ||
      (values_.isNonNegative(limit - value) && values_.isNonNegative(limit + value)))
    return value;
  return unknown(expr);
}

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
  if (!isInteger(expr))
    return value;
  const auto known = value.constant();
  const bool computed = expr->as<ir::Ref>() == nullptr;
  const bool fits = known ? llvm::isIntN(std::min<std::int64_t>(8 * expr->type.bytes, 48), *known)
                          : value.terms().size() <= MaxTerms && value.degree() <= 4 &&
                                (!computed || expr->type.bytes >= 4);
  return fits ? value : unknown(expr);
}

Poly Machine::evaluateAs(const ir::ExprPtr &expr, ir::Type type) {
  Poly value = evaluate(expr);
  if (!isTracked(type))
    return {};
  const auto converted = [&] {
    return std::make_shared<const ir::Expr>(ir::Expr{type, ir::Unary{ir::UnaryOp::Convert, expr}});
  };
  if (expr->type.kind != type.kind)
    return unknown(converted(), looksNonNegative(expr) ? std::optional<Poly>(0) : std::nullopt);
  if (type.kind == TypeKind::Logical || type.bytes >= expr->type.bytes)
    return value;
  if (const auto known = value.constant())
    return llvm::isIntN(8 * type.bytes, *known) ? value : unknown(converted());
  return type.bytes >= 4 ? unlessWrapped(value, converted()) : unknown(converted());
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
    effect(ObstacleKind::Unsupported, "the address of a variable");
    break;
  }
  return unknown(expr);
}

Poly Machine::compare(BinaryOp op, const Poly &left, const Poly &right) {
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
  const Poly left = evaluate(node.left);
  const Poly right = evaluate(node.right);
  const bool library = node.op == BinaryOp::Power && !isInteger(node.right);
  trace_.callsLibrary |= library;
  if (!isInteger(expr) || node.op == BinaryOp::Divide)
    charge((library                       ? LibraryCost
            : node.op == BinaryOp::Divide ? DivisionCost
                                          : 1) *
           (expr->type.kind == TypeKind::Complex ? 3 : 1));
  if (!isTracked(node.left->type) || node.left->type.kind != node.right->type.kind)
    return unknown(expr);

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
  case BinaryOp::Divide:
    return values_.quotient(unlessWrapped(left, node.left), right);
  case BinaryOp::Power:
    return power(expr, left, right);
  case BinaryOp::And:
    return isInteger(expr) ? unknown(expr) : values_.both(left, right);
  case BinaryOp::Or:
    return isInteger(expr) ? unknown(expr) : values_.either(left, right);
  case BinaryOp::MakeComplex:
    return {};
  default:
    return isInteger(expr)
               ? unknown(expr)
               : compare(node.op, unlessWrapped(left, node.left), unlessWrapped(right, node.right));
  }
}

Poly Machine::evaluate(const ir::ExprPtr &expr, const ir::Intrinsic &node) {
  std::vector<Poly> arguments;
  for (const ir::ExprPtr &argument : node.arguments) {
    const Poly value = evaluate(argument);
    arguments.push_back(isInteger(argument) ? unlessWrapped(value, argument) : value);
  }
  trace_.callsLibrary |= node.op == IntrinsicOp::Library;
  const bool slow = node.op == IntrinsicOp::Other || node.op == IntrinsicOp::Remainder ||
                    node.op == IntrinsicOp::Modulo;
  charge(node.op == IntrinsicOp::Library ? LibraryCost : slow ? DivisionCost : 1);
  if (node.op == IntrinsicOp::Select && isTracked(expr->type))
    return values_.select(arguments[2], arguments[0], arguments[1]);
  if (!isInteger(expr) || !llvm::all_of(node.arguments, isInteger))
    return unknown(expr);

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
      return arguments[0] - arguments[1] * values_.floor(arguments[0], divisor);
    return unknown(expr, values_.min(arguments[1] + 1, 0), values_.max(arguments[1] - 1, 0));
  }
  case IntrinsicOp::BitAnd:
    for (const Poly &mask : llvm::reverse(arguments))
      if (values_.isNonNegative(mask))
        return unknown(expr, 0, mask);
    return unknown(expr);
  default:
    return unknown(expr);
  }
}

} // namespace quern::analysis
