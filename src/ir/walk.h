// Visiting, rebuilding and comparing IR.
#pragma once

#include "ir/program.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace quern::ir {

/// Makes a visitor for std::visit out of lambdas.
template <typename... Cases> struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases> Overloaded(Cases...) -> Overloaded<Cases...>;

/// The expressions directly under a node.
llvm::SmallVector<ExprPtr, 4> operands(const Expr &expr);
llvm::SmallVector<ExprPtr, 4> operands(const Stmt &stmt);
/// The blocks directly under a statement.
llvm::SmallVector<const Block *, 2> blocks(const Stmt &stmt);

/// Visit a node and then all that lie under it, in source order.
void forEachExpr(const ExprPtr &expr, llvm::function_ref<void(const ExprPtr &)> visit);
void forEachStmt(const Stmt &stmt, llvm::function_ref<void(const Stmt &)> visit);
void forEachStmt(llvm::ArrayRef<Stmt> block, llvm::function_ref<void(const Stmt &)> visit);
void editEachStmt(Block &block, llvm::function_ref<void(Stmt &)> visit);
/// Visits the expressions of `stmt` itself, to any depth, but not those of statements under it.
void forEachOwnExpr(const Stmt &stmt, llvm::function_ref<void(const ExprPtr &)> visit);

using ExprMap = llvm::function_ref<ExprPtr(const ExprPtr &)>;
/// A copy of the node with `map` applied to each expression directly under it.
ExprPtr mapOperands(const ExprPtr &expr, ExprMap map);
Stmt mapOperands(Stmt stmt, ExprMap map);

/// Whether two expressions are written alike.
bool alike(const ExprPtr &a, const ExprPtr &b);
bool mentions(const ExprPtr &expr, const Variable *variable);
bool hasCall(const ExprPtr &expr);

inline bool isIntegral(Type type) {
  return type.kind == TypeKind::Integer || type.kind == TypeKind::Unsigned;
}
/// Whether it is part of some other block, which a caller or a pointer chose.
bool isBorrowed(const Storage &storage);

/// The value of an integer expression made of literals and named constants.
std::optional<std::int64_t> constantValue(const ExprPtr &expr);
/// The declared size of a variable in bytes, if it is a constant.
std::optional<std::int64_t> constantBytes(const Variable &variable);

} // namespace quern::ir
