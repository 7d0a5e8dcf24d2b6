// Translates the body of one function.
//
// An expression's effects other than calls are emitted as statements, and what is returned holds
// the rest. Whatever cannot be exact throws Unsupported, and its statement becomes an OpaqueStmt.
#pragma once

#include "frontend/c/builder.h"
#include "frontend/c/symbols.h"

namespace clang {
class OMPClause;
} // namespace clang

namespace quern::frontend::c {

/// Where an object lies: in a named variable, or at base + offset + the sum of subscript * stride.
struct Place {
  const ir::Variable *named = nullptr;
  ir::ExprPtr base;
  std::int64_t offset = 0;
  /// In the order of the source. A named array has no strides.
  std::vector<ir::ExprPtr> subscripts;
  std::vector<ir::ExprPtr> strides;
  /// For messages.
  std::string name;
};

class Translator {
public:
  /// `uses` are those of the whole body.
  Translator(Symbols &symbols, const clang::FunctionDecl &function, const Uses &uses,
             ir::Procedure &procedure)
      : symbols_(symbols), context_(symbols.context), function_(function), uses_(uses),
        procedure_(procedure), builder_(symbols.linker, procedure) {}

  void translateBody();

private:
  // statements.cpp
  void translate(const clang::Stmt *stmt);
  void translateList(const clang::CompoundStmt *list);
  void translateKnown(const clang::Stmt *stmt);
  ir::Block block(const clang::Stmt *stmt);
  /// Runs `make`, or if that throws, emits `stmt` as an OpaqueStmt that also writes `result`.
  bool attempt(const clang::Stmt *stmt, llvm::function_ref<void()> make,
               const ir::Variable *result = nullptr);
  void emitOpaque(const clang::Stmt *stmt, std::string what, const ir::Variable *result);
  /// The value of a whole expression, which may come from an OpaqueStmt.
  ir::ExprPtr fullValue(const clang::Expr *expr, ir::Type type);
  void translateExpression(const clang::Expr *expr);
  void declare(const clang::VarDecl *declaration);
  /// Keeps a copy of the code from declaring the array on entry, before its size is known.
  void guardVariableArray(const clang::VarDecl *declaration);
  void translateIf(const clang::Expr *test, ir::Block then);
  void translateLoop(const clang::Stmt *loop, const clang::Stmt *start, const clang::Expr *test,
                     const clang::Expr *advance, const clang::Stmt *body);
  void translateDo(const clang::DoStmt *loop);
  ir::Block loopBody(const clang::Stmt *body, ir::LabelId end);
  std::optional<ir::LoopSite> site(const clang::Stmt *loop);
  void translateSwitch(const clang::SwitchStmt *choice);
  ir::LabelId labelOf(const void *node);
  ir::ExprPtr statementValue(const clang::StmtExpr *expr, bool isUsed);

  // openmp.cpp
  /// Absent if a jump leaves it.
  std::optional<ir::Construct> construct(const clang::Stmt *stmt);
  ir::Clause clause(const clang::OMPClause *source);
  ir::ExprPtr clauseArgument(const clang::Expr *expr);

  // expressions.cpp
  ir::Type scalarType(clang::QualType type);
  ir::ExprPtr value(const clang::Expr *expr);
  ir::ExprPtr condition(const clang::Expr *expr);
  void discard(const clang::Expr *expr);
  std::vector<ir::ExprPtr> values(llvm::ArrayRef<const clang::Expr *> operands);
  ir::ExprPtr constant(const clang::Expr *expr);
  ir::ExprPtr conversion(const clang::CastExpr *expr);
  ir::ExprPtr unary(const clang::UnaryOperator *expr);
  ir::ExprPtr binary(const clang::BinaryOperator *expr);
  ir::ExprPtr arithmetic(clang::BinaryOperatorKind op, ir::ExprPtr left, ir::ExprPtr right,
                         clang::QualType pointer);
  ir::ExprPtr logical(const clang::BinaryOperator *expr);
  /// Returns null if it has assigned the value to `target`, which may be null.
  ir::ExprPtr choice(const clang::ConditionalOperator *expr, const ir::ExprPtr &target);
  ir::ExprPtr assignment(const clang::BinaryOperator *expr, bool isUsed);
  ir::ExprPtr increment(const clang::UnaryOperator *expr, bool isUsed);
  ir::ExprPtr store(const ir::ExprPtr &target, ir::ExprPtr stored, bool isUsed);
  ir::ExprPtr call(const clang::CallExpr *expr, bool isUsed);
  ir::ExprPtr indirectCall(const clang::CallExpr *expr, bool isUsed);
  ir::ExprPtr functionAddress(const clang::Expr *function);
  bool printOrStop(const clang::CallExpr *expr);
  /// The name of the callee if it is the library's, and otherwise empty.
  llvm::StringRef libraryName(const clang::CallExpr *expr);

  // places.cpp
  Place place(const clang::Expr *expr);
  Place place(const clang::VarDecl *declaration);
  Place pointee(const clang::Expr *pointer);
  Place element(const clang::Expr *pointer, const clang::Expr *index);
  Place element(Place array, clang::QualType type, ir::ExprPtr index);
  Place member(Place record, const clang::FieldDecl *field);
  ir::ExprPtr address(const Place &place);
  /// A Ref to a scalar, or to a whole structure.
  ir::ExprPtr access(const Place &place, clang::QualType type);
  /// A Ref that can be evaluated twice.
  ir::ExprPtr stableAccess(const clang::Expr *expr);
  /// The value of a scalar or a structure.
  ir::ExprPtr object(const clang::Expr *expr);
  /// In bytes, as an ir::Int64.
  ir::ExprPtr sizeOf(clang::QualType type);
  ir::ExprPtr lengthOf(const clang::ArrayType *array);
  void shapeVariableArray(const clang::VarDecl *declaration);
  /// Sets it to zero if `initial` is null.
  void initialize(const Place &place, clang::QualType type, const clang::Expr *initial);
  /// Turns a memset or a memcpy of whole scalars into a loop. Returns whether it has.
  bool fillOrCopy(const clang::CallExpr *expr);
  /// The place of `pointer[index]`, taken as a scalar, with all but `index` evaluated now.
  Place run(const clang::Expr *pointer, const ir::ExprPtr &index);

  Symbols &symbols_;
  clang::ASTContext &context_;
  const clang::FunctionDecl &function_;
  const Uses &uses_;
  ir::Procedure &procedure_;
  Builder builder_;

  std::map<const void *, ir::LabelId> labels_;
  ir::LabelId break_ = 0;
  ir::LabelId continue_ = 0;
  /// The `for` and `while` loops around the statement, by offset, each with the code to precede it.
  std::map<std::size_t, ir::Block> openLoops_;
  bool inExpression_ = false;
  /// Where a postfix increment can wait for the end of its statement. Null if none can.
  ir::Block *postponed_ = nullptr;
};

} // namespace quern::frontend::c
