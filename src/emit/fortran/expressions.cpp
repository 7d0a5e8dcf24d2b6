#include "emit/fortran/expressions.h"

#include "emit/fortran/emit.h"
#include "ir/build.h"
#include "ir/clocks.h"
#include "ir/relays.h"
#include "ir/walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MathExtras.h>

namespace quern::emit {
namespace {

using namespace ir;

/// Fortran's levels of precedence, loosest first. A sign is on the level of a sum.
enum class Level : std::uint8_t {
  Equivalence,
  Or,
  And,
  Not,
  Comparison,
  Concatenation,
  Sum,
  Product,
  Power,
  Primary
};

struct Text {
  std::string text;
  Level level = Level::Primary;

  /// For a place that takes `least` or tighter.
  std::string at(Level least) && { return level >= least ? std::move(text) : "(" + text + ")"; }
};

struct Operator {
  const char *spelling;
  Level level;
  /// The loosest operands that need no parentheses.
  Level left;
  Level right;
};

Operator describe(BinaryOp op, bool onLogicals) {
  const auto comparison = [](const char *spelling) {
    return Operator{spelling, Level::Comparison, Level::Concatenation, Level::Concatenation};
  };
  switch (op) {
  case BinaryOp::Add:
    return {" + ", Level::Sum, Level::Sum, Level::Product};
  case BinaryOp::Subtract:
    return {" - ", Level::Sum, Level::Sum, Level::Product};
  case BinaryOp::Multiply:
    return {"*", Level::Product, Level::Product, Level::Power};
  case BinaryOp::Divide:
    return {"/", Level::Product, Level::Product, Level::Power};
  case BinaryOp::Power:
    return {"**", Level::Power, Level::Primary, Level::Power};
  case BinaryOp::Less:
    return comparison(" < ");
  case BinaryOp::LessEqual:
    return comparison(" <= ");
  case BinaryOp::Equal:
    return onLogicals ? describe(BinaryOp::Equivalent, true) : comparison(" == ");
  case BinaryOp::NotEqual:
    return onLogicals ? describe(BinaryOp::NotEquivalent, true) : comparison(" /= ");
  case BinaryOp::GreaterEqual:
    return comparison(" >= ");
  case BinaryOp::Greater:
    return comparison(" > ");
  case BinaryOp::And:
    return {" .and. ", Level::And, Level::And, Level::Not};
  case BinaryOp::Or:
    return {" .or. ", Level::Or, Level::Or, Level::And};
  case BinaryOp::Equivalent:
    return {" .eqv. ", Level::Equivalence, Level::Equivalence, Level::Or};
  case BinaryOp::NotEquivalent:
    return {" .neqv. ", Level::Equivalence, Level::Equivalence, Level::Or};
  case BinaryOp::MakeComplex:
    break;
  }
  llvm_unreachable("not an operator of Fortran");
}

const char *genericName(IntrinsicOp op) {
  switch (op) {
  case IntrinsicOp::Min:
    return "min";
  case IntrinsicOp::Max:
    return "max";
  case IntrinsicOp::Abs:
    return "abs";
  case IntrinsicOp::Remainder:
    return "mod";
  case IntrinsicOp::Modulo:
    return "modulo";
  case IntrinsicOp::BitAnd:
    return "iand";
  case IntrinsicOp::BitOr:
    return "ior";
  case IntrinsicOp::BitXor:
    return "ieor";
  case IntrinsicOp::Select:
    return "merge";
  case IntrinsicOp::LowerBound:
    return "lbound";
  case IntrinsicOp::UpperBound:
    return "ubound";
  case IntrinsicOp::Huge:
    return "huge";
  case IntrinsicOp::ShiftLeft:
    return "shiftl";
  case IntrinsicOp::ShiftRight:
    return "shifta";
  case IntrinsicOp::Library:
  case IntrinsicOp::Other:
    break;
  }
  llvm_unreachable("the intrinsic needs a spelling");
}

std::string kindOf(Type type) {
  return std::to_string(type.kind == TypeKind::Complex ? type.bytes / 2 : type.bytes);
}

bool isInteger(const ExprPtr &expr) { return expr->type.kind == TypeKind::Integer; }

/// What an arithmetic operation needs of `operand`, given what its own place needs of it.
Need operandNeed(const ExprPtr &operand, const ExprPtr &other, Need need) {
  if (!isInteger(other))
    return Need::Value;
  // No flag makes a default integer wider than 8 bytes, so `other` then decides the kind.
  if (other->type.bytes >= 8 && other->type.bytes >= operand->type.bytes &&
      other->as<IntLiteral>() == nullptr && operand->as<IntLiteral>() != nullptr)
    return Need::Value;
  return operand->type.bytes == 4 && other->type.bytes == 4 ? need : Need::Kind;
}

bool isSignedLiteral(const ExprPtr &expr) {
  const auto *sign = expr->as<Unary>();
  if (sign != nullptr && sign->op == UnaryOp::Negate) {
    const auto *magnitude = sign->operand->as<RealLiteral>();
    return magnitude != nullptr && !magnitude->digits.starts_with('-');
  }
  return expr->as<RealLiteral>() != nullptr;
}

Text integerLiteral(std::int64_t value, Type type, Need need) {
  const bool plain = need == Need::Value && value > INT32_MIN && value <= INT32_MAX;
  const std::string suffix = plain ? "" : "_" + kindOf(type);
  if (type.kind == TypeKind::Logical)
    return {(value != 0 ? ".true." : ".false.") + suffix};
  // A literal has no sign of its own, and the least value has no opposite.
  if (!plain && type.bytes > 0 && type.bytes <= 8 && value == llvm::minIntN(8 * type.bytes))
    return {std::to_string(value + 1) + suffix + " - 1" + suffix, Level::Sum};
  return {std::to_string(value) + suffix, value < 0 ? Level::Sum : Level::Primary};
}

Text realLiteral(const std::string &digits, Type type) {
  const bool looksReal = digits.find_first_of(".eE") != std::string::npos;
  return {digits + (looksReal ? "_" : ".0_") + kindOf(type),
          digits.starts_with('-') ? Level::Sum : Level::Primary};
}

class Printer {
public:
  explicit Printer(Scope &scope) : scope(scope) {}

  Text print(const ExprPtr &expr, Need need) {
    const Type type = expr->type;
    return std::visit(
        Overloaded{
            [&](const IntLiteral &node) { return integerLiteral(node.value, type, need); },
            [&](const RealLiteral &node) { return realLiteral(node.digits, type); },
            [&](const StringLiteral &node) { return string(node.value); },
            [&](const Ref &node) { return reference(node); },
            [&](const Unary &node) { return unary(node, type, need); },
            [&](const Binary &node) { return binary(node, type, need); },
            [&](const Intrinsic &node) { return intrinsic(node, type); },
            [&](const Call &node) { return Text{printCall(node, type, scope)}; },
            [&](const ProcedureRef &node) {
              return type == Type() ? procedure(node) : apply("loc", procedure(node).text);
            },
            [&](const OpaqueExpr &) { return Text{"..."}; },
        },
        expr->node);
  }

private:
  Text apply(llvm::StringRef name, const std::string &arguments) {
    return {scope.intrinsic(name) + "(" + arguments + ")"};
  }

  /// Bytes that a compiler or a flag might read as something else go by their codes.
  Text string(llvm::StringRef value) {
    const auto isPlain = [](char c) { return llvm::isPrint(c) && c != '\\'; };
    std::vector<std::string> pieces;
    while (!value.empty() || pieces.empty()) {
      const llvm::StringRef run = value.take_while(isPlain);
      if (run.empty() && !value.empty()) {
        pieces.push_back(apply("char", std::to_string(value.bytes_begin()[0])).text);
        value = value.drop_front();
        continue;
      }
      std::string quoted = "'";
      for (const char c : run)
        quoted.append(c == '\'' ? 2 : 1, c);
      pieces.push_back(quoted + "'");
      value = value.drop_front(run.size());
    }
    return {llvm::join(pieces, " // "), pieces.size() > 1 ? Level::Concatenation : Level::Primary};
  }

  Text reference(const Ref &node) {
    if (node.base) {
      const ExprPtr start = ir::binary(BinaryOp::Divide, node.base, node.strides.front());
      return {scope.memory(node.variable->type) + "(" +
              print(ir::binary(BinaryOp::Add, start, node.subscripts.front()), Need::Value).text +
              ")"};
    }
    if (scope.reach && node.variable->origin)
      return {scope.reach(node)};
    std::string text = scope.variable(node.variable);
    if (!node.subscripts.empty())
      text += "(" + printList(node.subscripts, Need::Value, scope) + ")";
    return {text};
  }

  Text procedure(const ProcedureRef &node) {
    if (const Procedure *target = node.target;
        target != nullptr && target->source != nullptr && target->symbol != target->name + "_")
      return {scope.foreign({target->symbol})};
    Scope::External external{std::nullopt, node.target};
    if (node.target != nullptr && node.target->result != nullptr)
      external.result = node.target->result->type;
    return {scope.external(node.name, external)};
  }

  Text unary(const Unary &node, Type type, Need need) {
    switch (node.op) {
    case UnaryOp::Negate:
      return {"-" + print(node.operand, need).at(Level::Product), Level::Sum};
    case UnaryOp::Not:
      return {".not. " + print(node.operand, need).at(Level::Comparison), Level::Not};
    case UnaryOp::Parentheses:
      return {"(" + print(node.operand, need).text + ")"};
    case UnaryOp::Convert:
      return conversion(node.operand, type);
    case UnaryOp::Address:
      return apply("loc", print(node.operand, Need::Kind).text);
    }
    llvm_unreachable("unknown operator");
  }

  Text conversion(const ExprPtr &operand, Type type) {
    Text value = print(operand, Need::Value);
    const std::string kind = kindOf(type);
    switch (type.kind) {
    case TypeKind::Integer:
      if (operand->type.kind == TypeKind::Logical)
        return apply("merge", "1_" + kind + ", 0_" + kind + ", " + value.text);
      return apply("int", value.text + ", " + kind);
    case TypeKind::Real:
      return apply("real", value.text + ", " + kind);
    case TypeKind::Complex:
      return apply("cmplx", value.text + ", kind=" + kind);
    case TypeKind::Logical:
      return apply("logical", value.text + (isInteger(operand) ? " /= 0, " : ", ") + kind);
    case TypeKind::Character:
    case TypeKind::Unsigned:
    case TypeKind::Pointer:
    case TypeKind::Other:
      break;
    }
    return value;
  }

  Text complex(const Binary &node, Type type) {
    const Type part{TypeKind::Real, type.bytes / 2};
    const std::string parts = printList({node.left, node.right}, Need::Value, scope);
    if (node.left->type == part && node.right->type == part && isSignedLiteral(node.left) &&
        isSignedLiteral(node.right))
      return {"(" + parts + ")"};
    return apply("cmplx", parts + ", kind=" + kindOf(type));
  }

  Text binary(const Binary &node, Type type, Need need) {
    if (node.op == BinaryOp::MakeComplex)
      return complex(node, type);
    const Operator op = describe(node.op, node.left->type.kind == TypeKind::Logical);
    const auto side = [&](const ExprPtr &operand, const ExprPtr &other) {
      if (op.level == Level::Comparison)
        return print(operand, Need::Value);
      return print(operand,
                   op.level < Level::Comparison ? need : operandNeed(operand, other, need));
    };
    std::string text = side(node.left, node.right).at(op.left);
    text += op.spelling;
    text += side(node.right, node.left).at(op.right);
    return {std::move(text), op.level};
  }

  Text intrinsic(const Intrinsic &node, Type type) {
    if (node.spelling == "//")
      return {printExpr(node.arguments[0], Need::Kind, scope) + " // " +
                  printExpr(node.arguments[1], Need::Kind, scope),
              Level::Concatenation};
    if (node.op == IntrinsicOp::Huge)
      return apply(genericName(node.op),
                   (type.kind == TypeKind::Real ? "0.0_" : "0_") + kindOf(type));
    if (node.op == IntrinsicOp::LowerBound || node.op == IntrinsicOp::UpperBound)
      return apply(genericName(node.op),
                   printList(node.arguments, Need::Value, scope) + ", kind=" + kindOf(type));
    return apply(node.spelling.empty() ? genericName(node.op) : node.spelling.c_str(),
                 printList(node.arguments, Need::Kind, scope));
  }

  Scope &scope;
};

} // namespace

std::string printExpr(const ExprPtr &expr, Need need, Scope &scope) {
  return Printer(scope).print(expr, need).text;
}

std::string printExpr(const ExprPtr &expr) {
  Scope scope;
  return printExpr(expr, Need::Value, scope);
}

std::string printList(const std::vector<ExprPtr> &exprs, Need need, Scope &scope) {
  std::string text;
  llvm::ListSeparator comma;
  for (const ExprPtr &expr : exprs) {
    text += llvm::StringRef(comma);
    text += printExpr(expr, need, scope);
  }
  return text;
}

std::string printAssigned(const ExprPtr &value, Type target, Scope &scope) {
  const bool needsExtension =
      (value->type.kind == TypeKind::Logical && target.kind == TypeKind::Integer) ||
      (value->type.kind == TypeKind::Integer && target.kind == TypeKind::Logical);
  return printExpr(needsExtension ? convert(value, target) : value, Need::Value, scope);
}

std::string printCall(const Call &call, std::optional<Type> result, Scope &scope) {
  if (isDispatcher(call.target)) {
    const ExprPtr &address = call.arguments.front()->as<Unary>()->operand;
    return scope.pointer({address->as<Ref>()->variable, result}) + "(" +
           printList({call.arguments.begin() + 1, call.arguments.end()}, Need::Kind, scope) + ")";
  }
  if (isIntrinsicClock(call)) {
    // An array may have lost its size.
    const bool takesArray = !call.arguments.empty() && call.arguments.front()->as<Ref>() != nullptr;
    return scope.intrinsic(call.name.substr(IntrinsicClock.size())) + "(" +
           printList(call.arguments, Need::Kind, scope) + (takesArray ? "(1:2))" : ")");
  }
  if (call.drawsRandom && !call.byValue)
    return scope.intrinsic(call.name) + "(" + printList(call.arguments, Need::Kind, scope) + ")";
  Scope::Foreign foreign{call.name, result};
  for (const ExprPtr &argument : call.arguments)
    foreign.arguments.push_back(argument->type == Pointer ? Int64 : argument->type);
  const std::string name =
      call.byValue ? scope.foreign(foreign) : scope.external(call.name, {result, call.target});
  return name + "(" + printList(call.arguments, Need::Kind, scope) + ")";
}

std::string printType(Type type) {
  switch (type.kind) {
  case TypeKind::Integer:
    return "integer(" + kindOf(type) + ")";
  case TypeKind::Real:
    return "real(" + kindOf(type) + ")";
  case TypeKind::Complex:
    return "complex(" + kindOf(type) + ")";
  case TypeKind::Logical:
    return "logical(" + kindOf(type) + ")";
  case TypeKind::Character:
    return "character(len=" + (type.bytes == 0 ? "*" : kindOf(type)) + ")";
  case TypeKind::Unsigned:
  case TypeKind::Pointer:
  case TypeKind::Other:
    break;
  }
  // Only the address of such a variable can be of use, and any type has one.
  return "integer(1)";
}

} // namespace quern::emit
