// Types, variables and expressions. Expressions are immutable and shared.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace quern::ir {

struct Expr;
struct Procedure;
struct Source;
using ExprPtr = std::shared_ptr<const Expr>;

enum class TypeKind : std::uint8_t {
  Integer,
  Real,
  Complex,
  Logical,
  Character,
  /// Bytes without arithmetic, such as a whole C structure.
  Other,
  /// An integer whose arithmetic wraps round.
  Unsigned,
  /// An address. It has no type of its own, and is added to in bytes.
  Pointer,
};

struct Type {
  TypeKind kind = TypeKind::Other;
  /// The size of one value: both parts of a complex number, the length of a string. 0 if unknown.
  std::int64_t bytes = 0;

  bool operator==(const Type &other) const { return kind == other.kind && bytes == other.bytes; }
  bool operator!=(const Type &other) const { return !(*this == other); }
};

enum class StorageKind : std::uint8_t {
  Automatic, ///< Made anew by each call of its owner.
  Static,    ///< Local to its owner, and keeps its contents between calls.
  Common,    ///< A COMMON block, or a C variable outside any function.
  Module,    ///< One variable of a module, or one set of EQUIVALENCEd ones.
  Dummy,     ///< Whatever the caller of its owner passed.
  Constant,  ///< A named constant.
  Pointee,   ///< No block at all: a Ref to its variable says where, by its `base`.
};

/// A block of memory. Variables that share bytes (COMMON, EQUIVALENCE) share one Storage, across
/// the whole program. An access never leaves its block, but may leave its variable.
struct Storage {
  StorageKind kind = StorageKind::Automatic;
  /// For Common, the name between the slashes (empty for blank COMMON), or that of the C variable.
  /// For Module, the linker's name.
  std::string name;
  /// The largest size that any declaration gives, or 0 if it is not a constant.
  std::int64_t bytes = 0;
  /// Null for Common and Module.
  const Procedure *owner = nullptr;
  /// Code can reach it without naming it: its address is taken, it is a TARGET or in a NAMELIST, or
  /// an internal procedure uses it.
  bool escapes = false;
  /// For a C variable outside any function, a file that declares it.
  const Source *source = nullptr;
  /// Only that file can name it.
  bool isLocalToFile = false;
  /// It escapes for no other reason than that an internal procedure uses it.
  bool isOnlyHosted = false;

  void escape() {
    escapes = true;
    isOnlyHosted = false;
  }
  void escapeToInternal() {
    isOnlyHosted |= !escapes;
    escapes = true;
  }
};

/// Bounds are evaluated on entry to the procedure. `upper` is null in the last dimension of an
/// assumed-size array.
struct Dimension {
  ExprPtr lower;
  ExprPtr upper;
};

/// How the user's code reaches a variable that is not simply a declared name: a component, an array
/// with a descriptor, a bound of such an array, or a module's variable from outside the module.
struct Origin {
  /// An expression in the language of the source. Only the emitter reads it.
  std::string text;
  /// Logical expressions, likewise, that must be true in this order before `text` is evaluated.
  std::vector<std::string> preconditions;
  /// The subscripts in `text`. It names the same memory only while they keep their values.
  std::vector<ExprPtr> operands;
  /// If not empty, any procedure can reach the variable, by importing `imported` from this module.
  std::string module;
  std::string imported;
  /// It stands for a whole allocation, so that no access leaves its bounds' last element.
  bool isWholeBlock = false;
};

/// A typed view of a storage block. The first dimension varies fastest.
struct Variable {
  std::string name;
  Type type;
  std::vector<Dimension> shape;
  Storage *storage = nullptr;
  std::int64_t offset = 0;
  /// The value of a constant, or the initial value of a static variable: one expression for each
  /// element. It may name other constants.
  std::vector<ExprPtr> initial;
  /// It has an initial value that `initial` does not give.
  bool initialUnknown = false;
  /// Why accesses to it cannot be analysed, as a noun phrase: "a pointer". Empty if they can.
  std::string unmodelled;

  std::optional<Origin> origin;
  /// For a local of a block or a statement, or a temporary that a front end made, the offset in
  /// Source::text at which its life starts. It does not exist around a loop whose site holds that.
  std::optional<std::size_t> bornAt;

  [[nodiscard]] bool isArray() const { return !shape.empty(); }
};

/// An integer, or a logical value as 0 or 1.
struct IntLiteral {
  std::int64_t value = 0;
};

/// Decimal digits with a point or an `e` exponent, rounded to the expression's type when compiled.
struct RealLiteral {
  std::string digits;
};

struct StringLiteral {
  std::string value;
};

/// A scalar or an array element; with no subscripts, also a whole array.
///
/// With a `base`, it is instead the value at base + subscripts[0] * strides[0] + ..., in bytes.
/// `variable` is then a scalar of Pointee storage, which lends it a type and a name for messages.
struct Ref {
  const Variable *variable = nullptr;
  std::vector<ExprPtr> subscripts;
  ExprPtr base;
  std::vector<ExprPtr> strides;
};

enum class UnaryOp : std::uint8_t {
  Negate,
  Not,
  Parentheses, ///< The user's own: a value, never a variable, and a bar to reassociation.
  Convert,     ///< To the expression's type, as assignment converts.
  Address,     ///< Of a Ref, as a Pointer or an 8-byte integer.
};

struct Unary {
  UnaryOp op;
  ExprPtr operand;
};

enum class BinaryOp : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide, ///< Integers truncate toward zero.
  Power,
  Less,
  LessEqual,
  Equal,
  NotEqual,
  GreaterEqual,
  Greater,
  And, ///< Either operand of And and Or may be evaluated, whatever the other gives.
  Or,
  Equivalent,
  NotEquivalent,
  MakeComplex,
};

/// Numeric operands may differ in type: the lesser is converted to the greater.
struct Binary {
  BinaryOp op;
  ExprPtr left;
  ExprPtr right;
};

enum class IntrinsicOp : std::uint8_t {
  Min, ///< Min and Max: the result has the type of the arguments.
  Max,
  Abs,
  Remainder, ///< Has the sign of the dividend.
  Modulo,    ///< Has the sign of the divisor.
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight, ///< Copies the sign of an Integer.
  Select,     ///< (if true, if false, condition); all three may be evaluated.
  LowerBound, ///< (whole array, dimension counted from 1), as fixed on entry to the procedure.
  UpperBound,
  Huge,    ///< The largest finite value of the expression's type; no arguments.
  Library, ///< A call into the mathematical library: exp, sin and the like.
  Other,   ///< Any other function of scalars that has no effects.
};

struct Intrinsic {
  IntrinsicOp op;
  /// The name that the user wrote. Empty in code that Quern made.
  std::string spelling;
  std::vector<ExprPtr> arguments;
};

/// A call of a function or subroutine. A Ref argument is passed by address, and any other as the
/// address of a temporary.
struct Call {
  /// The name in the source.
  std::string name;
  /// Null when the program's IR has no single definition for it.
  const Procedure *target = nullptr;
  std::vector<ExprPtr> arguments;
  /// The callee takes values, as in C. No argument is then a bare Ref: it is in Parentheses.
  bool byValue = false;
  /// Unless it has a target, it is the library's generator of random numbers. That writes its
  /// argument, if it has one, and a state that nothing else but the library sees.
  bool drawsRandom = false;
};

/// A procedure that is named other than in a Call, so that unseen code may call it.
struct ProcedureRef {
  std::string name;
  const Procedure *target = nullptr;
};

/// A computation without effects that the IR does not model. It evaluates `operands`, and may read
/// any part of an array that one of them names whole. It cannot be printed.
struct OpaqueExpr {
  /// A noun phrase: "a substring".
  std::string what;
  std::vector<ExprPtr> operands;
};

struct Expr {
  Type type;
  std::variant<IntLiteral, RealLiteral, StringLiteral, Ref, Unary, Binary, Intrinsic, Call,
               ProcedureRef, OpaqueExpr>
      node;

  template <typename Node> [[nodiscard]] const Node *as() const { return std::get_if<Node>(&node); }
};

} // namespace quern::ir
