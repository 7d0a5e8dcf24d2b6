#include "emit/c/expressions.h"

#include "emit/c/calls.h"
#include "emit/c/lines.h"
#include "emit/c/places.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/Twine.h>
#include <llvm/Support/MathExtras.h>

namespace quern::emit::c {
namespace {

using namespace ir;

bool isNumber(Type type) {
  return isInteger(type) || type.kind == TypeKind::Real || type.kind == TypeKind::Logical;
}

Code number(const std::string &text) {
  return {text, text.starts_with('-') ? Precedence::Prefix : Precedence::Postfix};
}

/// What tells the float and long double forms of a literal or a function from the double one.
std::string realSuffix(Type type) { return type.bytes == 4 ? "f" : type.bytes == 8 ? "" : "l"; }

/// Whether C converts `from` to `to` when the two meet in an operator.
bool isPromoted(Type from, Type to) {
  if (to.kind == TypeKind::Real)
    return isNumber(from) && (from.kind != TypeKind::Real || from.bytes < to.bytes);
  return isInteger(to) && to.bytes >= 4 && isNumber(from) && from.kind != TypeKind::Real &&
         (from.bytes < to.bytes || (from.kind == TypeKind::Logical && from.bytes == to.bytes));
}

/// The same value without its conversion, or a literal's suffix, where its context supplies them.
ExprPtr unpromoted(const ExprPtr &expr) {
  if (const auto *literal = expr->as<IntLiteral>();
      literal != nullptr && isInteger(expr->type) && llvm::isInt<31>(literal->value))
    return integer(literal->value, {TypeKind::Integer, 4});
  const auto *unary = expr->as<Unary>();
  return unary != nullptr && unary->op == UnaryOp::Convert &&
                 isPromoted(unary->operand->type, expr->type)
             ? unary->operand
             : expr;
}

struct Operator {
  const char *text;
  Precedence precedence;
};

class Printer {
public:
  Printer(const ExprPtr &expr, Scope &scope)
      : expr_(expr), type_(expr->type), scope_(scope), unit_(scope.unit) {}

  Code operator()(const IntLiteral &literal) const {
    const std::int64_t value = literal.value;
    const std::string width = type_.bytes == 8 ? "L" : "";
    if (type_.kind == TypeKind::Logical)
      return number(std::to_string(value));
    if (!isInteger(type_) || type_.bytes > 8)
      return cast(unit_.type(type_), print(unpromoted(integer(value))));
    const auto bits = static_cast<unsigned>(type_.bytes * 8);
    if (type_.kind == TypeKind::Unsigned)
      return {std::to_string(value & llvm::maxUIntN(bits)) + (bits < 32 ? "" : "U" + width)};
    const std::int64_t own = llvm::SignExtend64(value, bits);
    if (own == llvm::minIntN(bits))
      return {std::to_string(own + 1) + width + " - 1", Precedence::Sum};
    return number(std::to_string(own) + width);
  }

  Code operator()(const RealLiteral &literal) const {
    const bool isWhole = literal.digits.find_first_of(".eEpP") == std::string::npos;
    return number(literal.digits + (isWhole ? ".0" : "") + realSuffix(type_));
  }

  Code operator()(const StringLiteral &literal) const {
    return cast("void *", {stringLiteral(literal.value)});
  }

  Code operator()(const Ref & /*ref*/) const { return printValue(expr_, scope_); }

  Code operator()(const Unary &node) const {
    switch (node.op) {
    case UnaryOp::Negate: {
      const std::string operand = print(node.operand).at(Precedence::Prefix);
      return narrowed(
          {operand.starts_with('-') ? "-(" + operand + ")" : "-" + operand, Precedence::Prefix});
    }
    case UnaryOp::Not:
      return {"!" + print(node.operand).at(Precedence::Prefix), Precedence::Prefix};
    case UnaryOp::Parentheses: {
      const Code operand = print(node.operand);
      return operand.precedence < Precedence::Prefix ? Code{"(" + operand.text + ")"} : operand;
    }
    case UnaryOp::Convert:
      return converted(node.operand);
    case UnaryOp::Address:
      break;
    }
    return cast(unit_.type(type_), printAddress(node.operand, scope_));
  }

  Code operator()(const Binary &node) const {
    static const std::map<BinaryOp, Operator> operators{
        {BinaryOp::Add, {"+", Precedence::Sum}},
        {BinaryOp::Subtract, {"-", Precedence::Sum}},
        {BinaryOp::Multiply, {"*", Precedence::Product}},
        {BinaryOp::Divide, {"/", Precedence::Product}},
        {BinaryOp::Less, {"<", Precedence::Relation}},
        {BinaryOp::LessEqual, {"<=", Precedence::Relation}},
        {BinaryOp::Equal, {"==", Precedence::Equality}},
        {BinaryOp::NotEqual, {"!=", Precedence::Equality}},
        {BinaryOp::GreaterEqual, {">=", Precedence::Relation}},
        {BinaryOp::Greater, {">", Precedence::Relation}},
        {BinaryOp::And, {"&&", Precedence::And}},
        {BinaryOp::Or, {"||", Precedence::Or}},
        {BinaryOp::Equivalent, {"==", Precedence::Equality}},
        {BinaryOp::NotEquivalent, {"!=", Precedence::Equality}}};
    if (node.op == BinaryOp::MakeComplex) {
      const Type part{TypeKind::Real, type_.bytes / 2};
      return call("__builtin_complex", {convert(node.left, part), convert(node.right, part)});
    }
    if (node.op == BinaryOp::Power)
      return mathematical("pow", {node.left, node.right});
    const Operator op = operators.at(node.op);
    const bool left = node.left->type.kind == TypeKind::Pointer;
    const bool right = node.right->type.kind == TypeKind::Pointer;
    if (op.precedence < Precedence::Sum)
      return left == right || op.precedence < Precedence::Equality
                 ? infix(op, node.left, node.right)
                 : infix(op, convert(node.left, Pointer), convert(node.right, Pointer));
    // GNU C adds to a `void *` in bytes.
    const Code result = infix(op, node.left, node.right);
    return (left != right) == (type_.kind == TypeKind::Pointer) ? narrowed(result)
                                                                : cast(unit_.type(type_), result);
  }

  Code operator()(const Intrinsic &node) const {
    static const std::map<IntrinsicOp, Operator> operators{
        {IntrinsicOp::BitAnd, {"&", Precedence::BitAnd}},
        {IntrinsicOp::BitOr, {"|", Precedence::BitOr}},
        {IntrinsicOp::BitXor, {"^", Precedence::BitXor}},
        {IntrinsicOp::Remainder, {"%", Precedence::Product}}};
    const std::vector<ExprPtr> &arguments = node.arguments;
    if (operators.contains(node.op) && type_.kind != TypeKind::Real)
      return narrowed(infix(operators.at(node.op), arguments[0], arguments[1]));
    switch (node.op) {
    case IntrinsicOp::ShiftLeft:
    case IntrinsicOp::ShiftRight:
      return narrowed({print(arguments[0]).at(Precedence::Product) +
                           (node.op == IntrinsicOp::ShiftLeft ? " << " : " >> ") +
                           print(arguments[1]).at(Precedence::Product),
                       Precedence::Shift});
    case IntrinsicOp::Select:
      return {print(arguments[2]).at(Precedence::Or) + " ? " +
                  print(convert(arguments[0], type_)).at(Precedence::Or) + " : " +
                  print(convert(arguments[1], type_)).text,
              Precedence::Conditional};
    case IntrinsicOp::LowerBound:
    case IntrinsicOp::UpperBound:
      return printBound(*arguments[0]->as<Ref>()->variable,
                        constantValue(arguments[1]).value_or(1) - 1,
                        node.op == IntrinsicOp::UpperBound, scope_);
    case IntrinsicOp::Huge:
      return huge();
    default:
      return function(node);
    }
  }

  Code operator()(const Call &node) const {
    const Code call = printCall(node, type_, scope_);
    return type_.kind == TypeKind::Pointer ? cast("void *", call) : call;
  }

  Code operator()(const ProcedureRef &node) const {
    return cast("void *", {procedureName(node, scope_)});
  }

  Code operator()(const OpaqueExpr &node) const { return {unit_.refuse(node.what)}; }

private:
  [[nodiscard]] Code print(const ExprPtr &expr) const { return printExpr(expr, scope_); }

  /// C computes in `int` at least.
  [[nodiscard]] Code narrowed(const Code &result) const {
    return isInteger(type_) && type_.bytes < 4 ? cast(unit_.type(type_), result) : result;
  }

  [[nodiscard]] Code converted(const ExprPtr &operand) const {
    const Type from = operand->type;
    if (from == type_ || (from.kind == TypeKind::Logical && type_.kind == TypeKind::Logical))
      return print(operand);
    if (type_.kind == TypeKind::Logical)
      return {print(operand).at(Precedence::Shift) + " != 0", Precedence::Equality};
    if (from.kind == TypeKind::Pointer)
      return cast(unit_.type(type_), printPointer(operand, scope_));
    return cast(unit_.type(type_), print(operand));
  }

  [[nodiscard]] Code infix(Operator op, ExprPtr left, ExprPtr right) const {
    if (left->type == right->type || left->type.kind == TypeKind::Pointer) {
      if (const ExprPtr plain = unpromoted(right); plain != right)
        right = plain;
      else if (left->type == right->type)
        left = unpromoted(left);
    }
    // Few readers know how these rank against each other.
    const bool isBitwise =
        op.precedence >= Precedence::BitOr && op.precedence <= Precedence::BitAnd;
    const auto tighter = static_cast<Precedence>(static_cast<int>(op.precedence) + 1);
    return {print(left).at(isBitwise ? Precedence::Product : op.precedence) + " " + op.text + " " +
                print(right).at(isBitwise ? Precedence::Product : tighter),
            op.precedence};
  }

  [[nodiscard]] Code call(const std::string &name, llvm::ArrayRef<ExprPtr> arguments) const {
    return {name + "(" + printValues(arguments, scope_) + ")"};
  }

  [[nodiscard]] Code mathematical(const std::string &name,
                                  llvm::ArrayRef<ExprPtr> arguments) const {
    if (type_.kind != TypeKind::Real)
      return {unit_.refuse(name + " of this type")};
    return call("__builtin_" + name + realSuffix(type_), arguments);
  }

  [[nodiscard]] Code huge() const {
    if (type_.kind == TypeKind::Real)
      return {type_.bytes == 4   ? "3.40282347e+38f"
              : type_.bytes == 8 ? "1.7976931348623157e+308"
                                 : "1.18973149535723176502e+4932l"};
    return print(
        integer(type_.kind == TypeKind::Unsigned ? -1 : llvm::maxIntN(type_.bytes * 8), type_));
  }

  [[nodiscard]] Code function(const Intrinsic &node) const {
    struct Form {
      const char *verb;
      const char *ofIntegers;
      const char *ofReals;
    };
    static const std::map<IntrinsicOp, Form> forms{
        {IntrinsicOp::Min, {"min", "b < a ? b : a", "fmin"}},
        {IntrinsicOp::Max, {"max", "b > a ? b : a", "fmax"}},
        {IntrinsicOp::Abs, {"abs", "a < 0 ? -a : a", "fabs"}},
        {IntrinsicOp::Remainder, {"remainder", "a % b", "fmod"}},
        {IntrinsicOp::Modulo,
         {"modulo", "a % b != 0 && (a < 0) != (b < 0) ? a % b + b : a % b", nullptr}}};
    if (!node.spelling.empty() && llvm::all_of(node.spelling, isIdentifierCharacter))
      return (*this)(libraryCall(node.spelling, node.arguments));
    const auto form = forms.find(node.op);
    if (form == forms.end() || (type_.kind == TypeKind::Real && form->second.ofReals == nullptr))
      return {unit_.refuse("an intrinsic function")};
    const bool isUnary = node.op == IntrinsicOp::Abs;
    const std::string name =
        type_.kind == TypeKind::Real
            ? "__builtin_" + (form->second.ofReals + realSuffix(type_))
            : unit_.helper(form->second.verb, type_, isUnary ? 1 : 2, form->second.ofIntegers);
    std::string text = printAs(node.arguments.front(), type_, scope_);
    if (isUnary)
      return {name + "(" + text + ")"};
    if (node.arguments.size() == 1)
      return print(node.arguments.front());
    for (const ExprPtr &next : llvm::drop_begin(node.arguments))
      text = (llvm::Twine(name) + "(" + text + ", " + printAs(next, type_, scope_) + ")").str();
    return {text};
  }

  const ExprPtr &expr_;
  Type type_;
  Scope &scope_;
  Unit &unit_;
};

} // namespace

Code cast(const std::string &type, const Code &operand) {
  return {"(" + type + ")" + operand.at(Precedence::Prefix), Precedence::Prefix};
}

bool isInteger(Type type) {
  return type.kind == TypeKind::Integer || type.kind == TypeKind::Unsigned;
}

Code printExpr(const ExprPtr &expr, Scope &scope) {
  return std::visit(Printer(expr, scope), expr->node);
}

std::string printAs(const ExprPtr &expr, Type type, Scope &scope) {
  const bool isImplicit = isNumber(type) && type.kind != TypeKind::Logical && isNumber(expr->type);
  if (!isImplicit)
    return printExpr(type.kind == TypeKind::Other ? expr : convert(expr, type), scope).text;
  return printExpr(expr->type == type ? unpromoted(expr) : expr, scope).text;
}

} // namespace quern::emit::c
