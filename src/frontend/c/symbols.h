// The types, variables and functions of one file, as the IR knows them.
#pragma once

#include "frontend/c/linker.h"
#include "frontend/c/uses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace quern::frontend::c {

class Symbols {
public:
  Symbols(clang::ASTContext &context, const ir::Source &source, Linker &linker)
      : context(context), source(source), linker(linker) {}

  clang::ASTContext &context;
  const ir::Source &source;
  Linker &linker;

  [[nodiscard]] std::size_t offset(clang::SourceLocation at) const;
  /// Just past the token at `at`.
  [[nodiscard]] std::size_t endOffset(clang::SourceLocation at) const;
  [[nodiscard]] ir::Location location(clang::SourceLocation at) const;

  /// Of kind Other unless the IR has arithmetic for it.
  [[nodiscard]] ir::Type type(clang::QualType type) const;
  /// Null unless `expr` is a finite number that is known at compile time.
  [[nodiscard]] ir::ExprPtr constant(const clang::Expr *expr) const;

  [[nodiscard]] Symbol symbol(const clang::NamedDecl *declaration) const;
  /// Whether calls of it run a body that the user wrote in this file.
  [[nodiscard]] bool isUsers(const clang::FunctionDecl *function) const;
  /// Whether the IR can say where the function lies, and what a call through that address runs.
  [[nodiscard]] static bool hasPlainAddress(const clang::FunctionDecl *function);
  /// Makes the variable on first use. A local belongs to `owner`. A variable-length array has the
  /// type Other until its declaration is translated.
  ir::Variable &variable(const clang::VarDecl *declaration, const ir::Procedure *owner);
  /// Notes the functions that `uses` names, and the addresses that it takes. An array that is only
  /// lent is left to the translation, which may need no address.
  void note(const Uses &uses, const ir::Procedure *owner);
  /// A function with a body that has been named since the last call, or null.
  const clang::FunctionDecl *nextNeeded();
  void need(const clang::FunctionDecl *function);

private:
  void describe(ir::Variable &variable, const clang::VarDecl *declaration) const;
  bool listValues(const clang::Expr *initial, clang::QualType type,
                  std::vector<ir::ExprPtr> &values) const;

  std::map<const clang::VarDecl *, ir::Variable *> variables_;
  std::set<const clang::FunctionDecl *> needed_;
  std::deque<const clang::FunctionDecl *> pending_;
};

} // namespace quern::frontend::c
