// Translates expressions from the parse tree, as the user wrote them.
#pragma once

#include "frontend/fortran/parsed_file.h"
#include "frontend/fortran/variables.h"

namespace Fortran::parser {
struct Call;
struct Designator;
} // namespace Fortran::parser

namespace quern::frontend {

/// Thrown at something that the IR has no exact form for. It is caught at the nearest expression
/// that has no effects, or else at the statement, which then becomes opaque.
struct Unmodelled {
  /// A noun phrase: "a substring".
  std::string what;
};

class Expressions {
public:
  Expressions(const ParsedFile &file, Linker &linker);

  Variables &variables() { return variables_; }
  void addInternalProcedure(const Scope &scope, ir::Procedure &procedure);
  [[nodiscard]] Linker::Target targetOf(const Callee &callee) const;

  /// A scalar value. Throws Unmodelled only if it is not a scalar, or may have effects.
  ir::ExprPtr value(const parser::Expr &expr);
  /// A Ref to a scalar or an element. Throws Unmodelled for any other designator.
  ir::ExprPtr scalar(const parser::Designator &designator);
  /// Throws Unmodelled unless the call passes plain addresses to a named procedure.
  ir::ExprPtr subroutineCall(const parser::Call &call);
  /// All the variables and procedures that the code may use. It has no jumps yet.
  ir::OpaqueStmt effectsOf(const Mentions &mentions);

private:
  struct Effects;
  class Exact;

  void addEffects(const Mentions &mentions, Effects &effects);
  void addName(const Symbol *symbol, bool isDefined, Effects &effects);

  const ParsedFile &file_;
  Linker &linker_;
  Variables variables_;
  std::map<const Scope *, ir::Procedure *> internalProcedures_;
  /// The arguments of the statement functions that are being expanded.
  std::map<const Symbol *, ir::ExprPtr> bindings_;
};

/// Whether intrinsic assignment converts between the types.
bool isAssignable(ir::Type to, ir::Type from);

} // namespace quern::frontend
