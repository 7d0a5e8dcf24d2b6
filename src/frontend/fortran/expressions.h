// Translates expressions as the user wrote them: scalars to IR, and arrays to a way to get at each
// element. An expression may add statements before the one that it is in, as SUM adds its loop.
#pragma once

#include "frontend/fortran/code.h"
#include "frontend/fortran/objects.h"

namespace quern::frontend {

/// An array value, or a scalar that stands for one.
struct Elements {
  using Positions = llvm::ArrayRef<ir::ExprPtr>;

  /// Empty for a scalar. One may be negative where the array is empty.
  std::vector<ir::ExprPtr> extents;
  /// The element at positions counted from 0. It may emit statements.
  std::function<ir::ExprPtr(Positions)> at;
};

class Expressions {
public:
  /// What a name stands for in a statement function, an ASSOCIATE or a loop with its own index.
  using Binding = std::variant<ir::ExprPtr, Path, View>;
  using Bindings = std::map<const Symbol *, Binding>;

  Expressions(const ParsedFile &file, Linker &linker);

  Variables &variables() { return variables_; }
  Objects &objects() { return objects_; }
  Code &code() { return code_; }
  Bindings &bindings() { return bindings_; }
  /// The values of expressions that have been worked out ahead of their statements.
  std::map<const parser::Expr *, ir::ExprPtr> &hoisted() { return hoisted_; }
  [[nodiscard]] const ir::Source &source() const { return file_.text().source(); }
  /// Whether sums of this type may be taken in another order.
  [[nodiscard]] bool mayRegroup(ir::Type type) const;
  void addInternalProcedure(const Scope &scope, ir::Procedure &procedure);
  [[nodiscard]] Linker::Target targetOf(const Callee &callee) const;

  // expressions.cpp

  /// A scalar value. Throws Unmodelled only if it is not a scalar, or may have effects.
  ir::ExprPtr value(const parser::Expr &expr);
  ir::ExprPtr value(const Syntax &syntax);
  /// A scalar integer without calls, which can be evaluated any number of times.
  ir::ExprPtr bound(const Syntax &syntax);
  /// A Ref to a scalar or an element. Throws Unmodelled for any other designator.
  ir::ExprPtr scalar(const Syntax &designator);
  /// Throws Unmodelled unless it names a variable, directly or by an associate name.
  Path path(const Syntax &designator);
  View view(const Syntax &designator);
  /// A new scalar of the current statement.
  const ir::Variable *temporary(const std::string &name, ir::Type type);
  /// A Ref to a new scalar that is given the value here.
  ir::ExprPtr snapshot(const ir::ExprPtr &value);
  /// All the variables and procedures that the code may use. It has no jumps yet.
  ir::OpaqueStmt effectsOf(const Mentions &mentions);

  // calls.cpp

  /// Emits a CallStmt, a Stop for the intrinsics that end the program, or an Output for FLUSH.
  void callSubroutine(const Syntax &syntax);
  /// Emits a call of a function whose result is an array or a structure.
  Leaves callForResult(const Syntax &syntax);

  // arrays.cpp

  /// The scalars in it are worked out now if they have calls or read one of `assigned()`.
  Elements elements(const Syntax &syntax);
  /// The same for a scalar that has been translated.
  ir::ExprPtr invariant(const ir::ExprPtr &value);
  /// The variables that the current array statement assigns.
  std::vector<const ir::Variable *> &assigned() { return assigned_; }
  /// Emits a loop nest over all positions, the last dimension outermost.
  void forEachPosition(llvm::ArrayRef<ir::ExprPtr> extents,
                       llvm::function_ref<void(Elements::Positions)> body);

private:
  struct Effects;
  class Arguments;
  class Transformation;

  // expressions.cpp
  ir::ExprPtr exact(const Syntax &syntax);
  ir::ExprPtr operation(const Syntax &syntax);
  ir::ExprPtr literal(const Syntax &syntax);
  std::vector<Selector> selectors(const Syntax::Part &part);
  void addEffects(const Mentions &mentions, Effects &effects);
  void addBinding(const Binding &binding, bool isDefined, Effects &effects);
  void addName(const Symbol *symbol, bool isDefined, Effects &effects);

  // calls.cpp
  /// Throws Unmodelled unless the IR can hold a call of it.
  Callee calleeIn(const Syntax &call);
  /// Null unless it draws one number from the library, or reads a clock.
  ir::ExprPtr impureIntrinsic(const Syntax &syntax, std::optional<ir::Type> type);
  ir::ExprPtr link(const Callee &callee, const Syntax &syntax, std::optional<ir::Type> type,
                   Linker::Arguments arguments);
  /// A subroutine call has no `type`.
  ir::ExprPtr call(const Syntax &syntax, std::optional<ir::Type> type);
  ir::ExprPtr intrinsic(const std::string &name, const Syntax &syntax, ir::Type type);
  ir::ExprPtr expansion(const Callee &callee, const Syntax &syntax, ir::Type type);

  // arrays.cpp
  Elements elementwise(const Syntax &syntax);
  Elements list(const Syntax &syntax);
  Elements impliedDo(const Syntax &loop, ir::Type type);
  /// SIZE, LBOUND, UBOUND or PRESENT. Null for any other name.
  ir::ExprPtr inquiry(const std::string &name, const Syntax &syntax, ir::Type type);

  // transformations.cpp
  /// A reduction or a rearrangement of arrays. Throws Unmodelled for any other name.
  Elements transformation(const std::string &name, const Syntax &syntax);

  const ParsedFile &file_;
  Linker &linker_;
  Variables variables_;
  Objects objects_;
  Code code_;
  std::map<const Scope *, ir::Procedure *> internalProcedures_;
  Bindings bindings_;
  std::map<const parser::Expr *, ir::ExprPtr> hoisted_;
  /// The elements that stand for the operands of an operation on arrays.
  std::map<const Syntax *, ir::ExprPtr> substitutes_;
  std::vector<const ir::Variable *> assigned_;
};

/// Whether intrinsic assignment converts between the types.
bool isAssignable(ir::Type to, ir::Type from);
/// The operands of a call, in the order of the dummy arguments. Those that are absent are null.
std::vector<const Syntax *> inOrder(const Syntax &call, llvm::ArrayRef<std::string> dummies);
/// The optional dummy argument that the expression just names, if it does.
std::optional<Entity> optionalNamedBy(const Syntax &syntax);

} // namespace quern::frontend
