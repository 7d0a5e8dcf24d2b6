#include "lower/threads/formulas.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::lower {

using analysis::AtomKind;
using analysis::Poly;
using ir::BinaryOp;
using ir::IntrinsicOp;

namespace {

ir::ExprPtr folded(const ir::ExprPtr &expr) {
  const auto known = ir::constantValue(expr);
  return known ? ir::integer(*known) : expr;
}

} // namespace

ir::ExprPtr Formulas::atom(analysis::AtomId id) {
  if (!built_.contains(id))
    built_.emplace(id, build(id));
  return built_.at(id);
}

ir::ExprPtr Formulas::comparison(const Poly &difference, BinaryOp op) {
  // gfortran matches the two sides against each other, in a time that doubles with their terms.
  constexpr std::size_t MostBalanced = 12;
  if (difference.terms().size() > MostBalanced)
    return ir::binary(op, integer(difference), ir::integer(0));
  const Poly left = difference.filter(
      [](const Poly::Term &term) { return term.coefficient > 0 && !term.monomial.empty(); });
  return ir::binary(op, integer(left), integer(left - difference));
}

ir::ExprPtr Formulas::build(analysis::AtomId id) {
  const analysis::Atom &node = values_[id];
  const std::vector<Poly> &operands = node.operands;
  const auto safeDivisor = [&] {
    // The loop may guard a division that a test makes regardless.
    const ir::ExprPtr divisor = integer(operands[1]);
    return ir::intrinsic(
        IntrinsicOp::Select,
        {ir::integer(1), divisor, ir::binary(BinaryOp::Equal, divisor, ir::integer(0))});
  };
  switch (node.kind) {
  case AtomKind::Quotient:
    return ir::binary(BinaryOp::Divide, integer(operands[0]), safeDivisor());
  case AtomKind::Remainder:
    return ir::intrinsic(IntrinsicOp::Remainder, {integer(operands[0]), safeDivisor()});
  case AtomKind::Floor: {
    const ir::ExprPtr dividend = integer(operands[0]);
    const ir::ExprPtr divisor = integer(operands[1]);
    const ir::ExprPtr rest = ir::intrinsic(IntrinsicOp::Modulo, {dividend, divisor});
    return ir::binary(BinaryOp::Divide, ir::binary(BinaryOp::Subtract, dividend, rest), divisor);
  }
  case AtomKind::Modulo:
    return ir::intrinsic(IntrinsicOp::Modulo, {integer(operands[0]), integer(operands[1])});
  case AtomKind::Min:
  case AtomKind::Max: {
    std::vector<ir::ExprPtr> arguments;
    arguments.reserve(operands.size());
    for (const Poly &operand : operands)
      arguments.push_back(integer(operand));
    return ir::intrinsic(node.kind == AtomKind::Min ? IntrinsicOp::Min : IntrinsicOp::Max,
                         arguments);
  }
  case AtomKind::Select:
    return ir::intrinsic(IntrinsicOp::Select,
                         {integer(operands[1]), integer(operands[2]), logical(operands[0])});
  case AtomKind::NonNegative:
    return comparison(operands[0], BinaryOp::GreaterEqual);
  case AtomKind::Zero:
    return comparison(operands[0], BinaryOp::Equal);
  case AtomKind::And:
    return ir::binary(BinaryOp::And, logical(operands[0]), logical(operands[1]));
  default:
    return leaf_(id);
  }
}

ir::ExprPtr Formulas::integer(const Poly &value) {
  const auto factor = [&](analysis::AtomId id) {
    const ir::ExprPtr expr = atom(id);
    return expr->type.kind == ir::TypeKind::Logical
               ? ir::intrinsic(IntrinsicOp::Select, {ir::integer(1), ir::integer(0), expr})
               : ir::convert(expr, ir::Int64);
  };
  ir::ExprPtr sum;
  for (const bool positive : {true, false})
    for (const Poly::Term &term : llvm::reverse(value.terms())) {
      if ((term.coefficient > 0) != positive)
        continue;
      ir::ExprPtr product = ir::integer(sum ? std::abs(term.coefficient) : term.coefficient);
      for (const analysis::AtomId id : term.monomial)
        product = ir::binary(BinaryOp::Multiply, product, factor(id));
      sum = sum ? ir::binary(positive ? BinaryOp::Add : BinaryOp::Subtract, sum, product) : product;
    }
  return sum ? sum : ir::integer(0);
}

ir::ExprPtr Formulas::logical(const Poly &value) {
  if (const auto known = value.constant())
    return ir::logical(*known != 0);
  if (const auto id = value.atom(); id && values_[*id].isLogical())
    return atom(*id);
  const auto opposite = analysis::negate(value).atom();
  if (!opposite || !values_[*opposite].isLogical())
    return comparison(value, BinaryOp::Greater);
  const analysis::Atom &node = values_[*opposite];
  switch (node.kind) {
  case AtomKind::NonNegative:
    return comparison(node.operands[0], BinaryOp::Less);
  case AtomKind::Zero:
    return comparison(node.operands[0], BinaryOp::NotEqual);
  case AtomKind::And:
    return ir::binary(BinaryOp::Or, logical(analysis::negate(node.operands[0])),
                      logical(analysis::negate(node.operands[1])));
  default:
    return ir::unary(ir::UnaryOp::Not, atom(*opposite));
  }
}

ir::ExprPtr Formulas::work(const analysis::Cost &cost) {
  ir::ExprPtr sum;
  for (const auto &[factors, operations] : cost.work) {
    ir::ExprPtr product = ir::real(operations);
    for (const Poly &trips : factors)
      product = ir::binary(BinaryOp::Multiply, product,
                           ir::intrinsic(IntrinsicOp::Max, {integer(trips), ir::integer(0)}));
    sum = sum ? ir::binary(BinaryOp::Add, sum, product) : product;
  }
  return sum ? sum : ir::real(0);
}

ir::ExprPtr Formulas::element(const analysis::Atom &load, const ir::Variable *variable) {
  const Poly number = analysis::divide(load.operands.front(), variable->type.bytes).quotient;
  ir::ExprPtr position = integer(number);
  std::vector<ir::ExprPtr> subscripts;
  for (const ir::Dimension &dimension : variable->shape) {
    const ir::ExprPtr lower = ir::convert(dimension.lower, ir::Int64);
    ir::ExprPtr here = position;
    if (&dimension != &variable->shape.back() && ir::constantValue(position) != 0) {
      const ir::ExprPtr extent =
          ir::binary(BinaryOp::Add,
                     ir::binary(BinaryOp::Subtract, ir::convert(dimension.upper, ir::Int64), lower),
                     ir::integer(1));
      const std::int64_t known = ir::constantValue(extent).value_or(0);
      const ir::ExprPtr divisor = known > 0
                                      ? ir::integer(known)
                                      : ir::intrinsic(IntrinsicOp::Max, {extent, ir::integer(1)});
      position = folded(ir::binary(BinaryOp::Divide, here, divisor));
      here =
          ir::binary(BinaryOp::Subtract, here, ir::binary(BinaryOp::Multiply, position, divisor));
    }
    subscripts.push_back(folded(ir::binary(BinaryOp::Add, here, lower)));
  }
  return ir::ref(variable, subscripts);
}

} // namespace quern::lower
