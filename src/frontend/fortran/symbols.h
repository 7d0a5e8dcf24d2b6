// What Flang's semantic analysis found out about names, scopes and expressions, as plain values.
#pragma once

#include "frontend/fortran/flang_fwd.h"
#include "frontend/fortran/layout.h"
#include "ir/program.h"

namespace Fortran::parser {
struct CallStmt;
} // namespace Fortran::parser

namespace quern::frontend {

/// A variable, a named constant or a component.
struct Entity {
  enum class Descriptor : std::uint8_t { None, Allocatable, Pointer, AssumedShape };
  struct Bounds {
    std::optional<std::int64_t> lower;
    std::optional<std::int64_t> upper;
    bool isAssumedSize = false;
  };

  /// The symbol that it was found by.
  const Symbol *used = nullptr;
  /// One symbol for a host and its internal procedures. It may name a module's entity.
  const Symbol *local = nullptr;
  /// The symbol in the scope that declares it, and that scope.
  const Symbol *declared = nullptr;
  const Scope *owner = nullptr;
  std::string name;
  /// For an entity of a module, the name that gfortran gives the linker.
  std::string moduleSymbol;
  /// For a BIND(C) variable, the name that the linker gets instead.
  std::string bindingLabel;
  ir::Type type;
  /// The bounds that are constants.
  std::vector<Bounds> shape;
  /// The names in its bounds and its length.
  std::vector<const Symbol *> sizedBy;
  bool isConstant = false;
  /// Also true of a result that is an array or a structure, which the IR passes as an argument.
  bool isDummy = false;
  bool isResult = false;
  bool isSaved = false;
  bool isInitialised = false;
  bool escapes = false;
  bool isThreadPrivate = false;
  /// Why no part of it can be analysed, and why it cannot as a whole, as noun phrases.
  std::string obstacle;
  std::string unmodelled;

  /// Its name where it is declared, and the module around that place.
  std::string declaredName;
  std::string module;
  /// For a component, a name that no other component has, even in an extension of its type.
  std::string qualifiedName;
  /// Code outside its module can name it.
  bool isImportable = false;
  /// For a component, the name of the type that declares it, if other modules can import that.
  std::string publicType;
  Descriptor descriptor = Descriptor::None;
  bool isOptional = false;
  bool isValue = false;
  bool isTarget = false;
  bool isIntentIn = false;
  bool isPolymorphic = false;
  bool isStructure = false;
  /// The component that holds what an extended type inherits.
  bool isParent = false;
  /// Its type binds an assignment, which also applies where it is a component.
  bool bindsAssignment = false;
  /// The name for a scalar structure in one block of a SELECT TYPE.
  bool isAlias = false;
  /// The size of one structure, or 0 if it holds a pointer or an allocatable at any depth.
  std::int64_t structureBytes = 0;
  /// About its whole size.
  std::int64_t bytes = 0;

  /// Whether, as a dummy argument, it is more than the address of some numbers.
  [[nodiscard]] bool isReshaped() const {
    return descriptor != Descriptor::None || isOptional || isValue || isStructure || isResult;
  }
};

std::optional<Entity> entityOf(const Symbol *symbol);
std::string nameOf(const Symbol *symbol);
/// In the order of their declarations, after the parent component.
std::vector<const Symbol *> componentsOf(const Entity &structure);
/// Whether a name of a construct hides one from outside the construct.
bool hidesName(const Symbol *symbol);
/// Flang's value for each element of a constant or an initialised variable. Empty if it has none
/// that is a literal of the IR.
std::vector<ir::ExprPtr> foldedValuesOf(const Entity &entity);
/// The same for a part of a structure, given each name from the variable on. A component may have
/// the value by default.
std::vector<ir::ExprPtr> foldedValuesAlong(const std::vector<const Symbol *> &names);
/// The associate name that a SELECT TYPE has in the block whose scope this is, or null.
const Symbol *aliasIn(const Scope &scope);
/// The members of a namelist group or a COMMON block, or the specific procedures of a generic name.
std::vector<const Symbol *> membersOf(const Symbol *symbol);

/// A procedure, as a reference to it sees it.
struct Callee {
  enum class Kind : std::uint8_t {
    Direct,
    /// A dummy procedure or a procedure pointer.
    Indirect,
    StatementFunction,
    /// An intrinsic function without effects in both compilers.
    PureIntrinsic,
    /// Any other procedure that is intrinsic in either compiler.
    OtherIntrinsic,
  };

  Kind kind = Kind::Direct;
  std::string name;
  /// The linker's name for the user's procedure that it is or may be, unless that is internal.
  /// For a binding of a polymorphic object, its key in ScopeFacts::overrides.
  std::string symbol;
  /// The scope of an internal procedure, or the one that defines a statement function.
  const Scope *scope = nullptr;
  /// Why a call of it does not simply pass addresses, as a noun phrase.
  std::string obstacle;
  bool isElemental = false;
  bool isPure = false;
  /// The linker does not see it from other files.
  bool isPrivate = false;
  /// For a dummy procedure that is neither optional nor a pointer, its own symbol.
  const Symbol *dummy = nullptr;
  /// Those of a statement function or of an explicit interface.
  std::vector<const Symbol *> dummies;
  /// A result that the IR passes as a last argument.
  const Symbol *result = nullptr;
};

std::optional<Callee> calleeOf(const Symbol *symbol);
/// The dummy argument that a binding or a procedure pointer component passes its object to, if any.
/// Empty for the first.
std::optional<std::string> passedObjectOf(const Symbol *binding);

/// A program unit or a procedure inside one.
struct ScopeFacts {
  /// Absent for a module and BLOCK DATA.
  std::optional<ir::ProcedureKind> kind;
  std::string name;
  std::string symbol;
  /// The linker's names for its ENTRY statements.
  std::vector<std::string> entries;
  std::vector<const Symbol *> dummies;
  const Symbol *result = nullptr;
  /// The variables and constants that it declares.
  std::vector<const Symbol *> entities;
  StorageAssociation association;
  /// Procedures that its types, operators and pointers name.
  std::vector<const Symbol *> boundProcedures;
  /// For the types that it defines, each procedure that a binding may lead to, under a key for that
  /// binding in the type and in each ancestor.
  std::vector<std::pair<std::string, const Symbol *>> overrides;
  /// The names that it declares or imports, which hide those of its host.
  std::set<std::string> names;
  bool usesModules = false;
  /// The variables that get a default value, or are deallocated, when it is entered.
  std::vector<const Symbol *> setUpOnEntry;
  bool isRecursive = false;
  bool isBindC = false;
  std::string unmodelled;
  std::string frozen;
};

ScopeFacts factsOf(const Scope &scope);

/// The type of a scalar expression: Other for one that the IR lacks, and none for an array.
std::optional<ir::Type> scalarTypeOf(const parser::Expr &expr);
/// The type of the elements of any expression, if Flang found one, and its rank.
std::pair<std::optional<ir::Type>, int> elementsOf(const parser::Expr &expr);
/// The value to which Flang folded a scalar expression, or null.
ir::ExprPtr foldedValueOf(const parser::Expr &expr);
/// The same after a second pass, which inquiries such as SIZE need.
ir::ExprPtr refoldedValueOf(const parser::Expr &expr, const Scope &scope);
/// The user's procedures that are called, by name or through an operator.
std::vector<const Symbol *> proceduresIn(const parser::Expr &expr);
/// The procedure of a defined assignment, or null.
const Symbol *procedureOf(const parser::AssignmentStmt &assignment);
/// The specific procedure that the whole expression or statement calls, or null.
const Symbol *procedureOf(const parser::Expr &expr);
const Symbol *procedureOf(const parser::CallStmt &call);

} // namespace quern::frontend
