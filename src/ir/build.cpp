#include "ir/build.h"

#include <llvm/Support/FormatVariadic.h>

namespace quern::ir {
namespace {

bool isInteger(const ExprPtr &expr, std::int64_t value) {
  const auto *literal = expr->as<IntLiteral>();
  return literal != nullptr && literal->value == value;
}

} // namespace

ExprPtr integer(std::int64_t value, Type type) { return make(type, IntLiteral{value}); }

ExprPtr real(double value, Type type) {
  return make(type, RealLiteral{llvm::formatv("{0:f1}", value).str()});
}

ExprPtr logical(bool value) { return make(Logical, IntLiteral{value ? 1 : 0}); }

ExprPtr ref(const Variable *variable, std::vector<ExprPtr> subscripts) {
  return make(variable->type, Ref{variable, std::move(subscripts)});
}

ExprPtr convert(const ExprPtr &value, Type type) {
  if (value->type == type)
    return value;
  const auto *literal = value->as<IntLiteral>();
  if (literal != nullptr && type == Int64)
    return integer(literal->value);
  return make(type, Unary{UnaryOp::Convert, value});
}

ExprPtr unary(UnaryOp op, const ExprPtr &operand) {
  return make(op == UnaryOp::Address ? Int64 : operand->type, Unary{op, operand});
}

ExprPtr binary(BinaryOp op, const ExprPtr &left, const ExprPtr &right) {
  const bool additive = op == BinaryOp::Add || op == BinaryOp::Subtract;
  const bool multiplicative = op == BinaryOp::Multiply || op == BinaryOp::Divide;
  if ((additive && isInteger(right, 0)) || (multiplicative && isInteger(right, 1)))
    return left;
  if (left->type == right->type && ((op == BinaryOp::Add && isInteger(left, 0)) ||
                                    (op == BinaryOp::Multiply && isInteger(left, 1))))
    return right;
  const bool compares = op >= BinaryOp::Less && op <= BinaryOp::Greater;
  return make(compares ? Logical : left->type, Binary{op, left, right});
}

ExprPtr intrinsic(IntrinsicOp op, std::vector<ExprPtr> arguments) {
  const Type type = arguments.front()->type;
  return make(type, Intrinsic{op, {}, std::move(arguments)});
}

Stmt assign(ExprPtr target, ExprPtr value) {
  return statement(Assign{std::move(target), std::move(value)});
}

Stmt when(ExprPtr condition, Block then) {
  return statement(If{std::move(condition), std::move(then), {}});
}

} // namespace quern::ir
