// Short ways to make expressions and statements.
#pragma once

#include "ir/program.h"

namespace quern::ir {

inline constexpr Type Int64{TypeKind::Integer, 8};
inline constexpr Type Real64{TypeKind::Real, 8};
inline constexpr Type Pointer{TypeKind::Pointer, 8};
inline constexpr Type Logical{TypeKind::Logical, 4};

template <typename Node> ExprPtr make(Type type, Node node) {
  return std::make_shared<const Expr>(Expr{type, std::move(node)});
}

ExprPtr integer(std::int64_t value, Type type = Int64);
ExprPtr real(double value, Type type = Real64);
ExprPtr logical(bool value);
ExprPtr ref(const Variable *variable, std::vector<ExprPtr> subscripts = {});
/// `value` itself if it has the type already.
ExprPtr convert(const ExprPtr &value, Type type);
ExprPtr unary(UnaryOp op, const ExprPtr &operand);
/// A comparison is Logical, and any other result has the type of `left`. Drops `+ 0` and `* 1`.
ExprPtr binary(BinaryOp op, const ExprPtr &left, const ExprPtr &right);
/// The result has the type of the first argument.
ExprPtr intrinsic(IntrinsicOp op, std::vector<ExprPtr> arguments);

template <typename Node> Stmt statement(Node node) { return Stmt{{}, std::move(node)}; }
Stmt assign(ExprPtr target, ExprPtr value);
Stmt when(ExprPtr condition, Block then);

} // namespace quern::ir
