#include "frontend/fortran/expressions.h"

#include "frontend/fortran/intrinsics.h"
#include "frontend/fortran/parse_tree.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::TypeKind;
using ir::UnaryOp;
using Tree = parser::Expr;

template <typename Node> constexpr std::optional<BinaryOp> OperatorOf = std::nullopt;
template <> constexpr std::optional OperatorOf<Tree::Add> = BinaryOp::Add;
template <> constexpr std::optional OperatorOf<Tree::Subtract> = BinaryOp::Subtract;
template <> constexpr std::optional OperatorOf<Tree::Multiply> = BinaryOp::Multiply;
template <> constexpr std::optional OperatorOf<Tree::Divide> = BinaryOp::Divide;
template <> constexpr std::optional OperatorOf<Tree::Power> = BinaryOp::Power;
template <> constexpr std::optional OperatorOf<Tree::LT> = BinaryOp::Less;
template <> constexpr std::optional OperatorOf<Tree::LE> = BinaryOp::LessEqual;
template <> constexpr std::optional OperatorOf<Tree::EQ> = BinaryOp::Equal;
template <> constexpr std::optional OperatorOf<Tree::NE> = BinaryOp::NotEqual;
template <> constexpr std::optional OperatorOf<Tree::GE> = BinaryOp::GreaterEqual;
template <> constexpr std::optional OperatorOf<Tree::GT> = BinaryOp::Greater;
template <> constexpr std::optional OperatorOf<Tree::AND> = BinaryOp::And;
template <> constexpr std::optional OperatorOf<Tree::OR> = BinaryOp::Or;
template <> constexpr std::optional OperatorOf<Tree::EQV> = BinaryOp::Equivalent;
template <> constexpr std::optional OperatorOf<Tree::NEQV> = BinaryOp::NotEquivalent;

constexpr const char *DefinedOperator = "a defined operator";

bool isNumeric(ir::Type type) {
  return type.kind == TypeKind::Integer || type.kind == TypeKind::Real ||
         type.kind == TypeKind::Complex;
}

ir::Type promoted(ir::Type a, ir::Type b) {
  if (a.kind == b.kind)
    return {a.kind, std::max(a.bytes, b.bytes)};
  if (a.kind == TypeKind::Integer || b.kind == TypeKind::Integer)
    return a.kind == TypeKind::Integer ? b : a;
  const auto [complex, real] = a.kind == TypeKind::Complex ? std::pair(a, b) : std::pair(b, a);
  return {TypeKind::Complex, std::max(complex.bytes, 2 * real.bytes)};
}

/// The type of an intrinsic operation. With other operands the operator is one of the user's.
std::optional<ir::Type> resultOf(BinaryOp op, ir::Type left, ir::Type right, ir::Type logical) {
  const bool numeric = isNumeric(left) && isNumeric(right);
  const auto both = [&](TypeKind kind) { return left.kind == kind && right.kind == kind; };
  if (op >= BinaryOp::And)
    return both(TypeKind::Logical) ? std::optional(promoted(left, right)) : std::nullopt;
  if (op <= BinaryOp::Power)
    return numeric ? std::optional(promoted(left, right)) : std::nullopt;
  const bool orders = op != BinaryOp::Equal && op != BinaryOp::NotEqual;
  if (both(TypeKind::Character) ||
      (numeric && (!orders || promoted(left, right).kind != TypeKind::Complex)))
    return logical;
  return std::nullopt;
}

ExprPtr parenthesized(const ExprPtr &value) { return ir::unary(UnaryOp::Parentheses, value); }

ExprPtr required(ExprPtr value, const char *what) {
  if (!value)
    throw Unmodelled{what};
  return value;
}

const parser::Name *nameIn(const parser::Designator &designator) {
  const auto *data = std::get_if<parser::DataRef>(&designator.u);
  return data != nullptr ? std::get_if<parser::Name>(&data->u) : nullptr;
}

} // namespace

/// Gives one node of the parse tree its exact form, or throws Unmodelled.
class Expressions::Exact {
public:
  explicit Exact(Expressions &outer) : outer_(outer) {}

  ExprPtr expression(const Tree &expr) {
    return std::visit([&](const auto &node) { return translate(node, expr); }, expr.u);
  }

  /// A whole variable or an element.
  ExprPtr reference(const parser::Designator &designator) {
    const auto *data = std::get_if<parser::DataRef>(&designator.u);
    if (data == nullptr)
      throw Unmodelled{"a substring"};
    const auto *element = unbox<parser::ArrayElement>(*data);
    const auto *name = std::get_if<parser::Name>(element != nullptr ? &element->base.u : &data->u);
    if (name == nullptr)
      throw Unmodelled{"a component"};
    if (const auto bound = outer_.bindings_.find(name->symbol); bound != outer_.bindings_.end())
      return bound->second;
    const ir::Variable *variable = outer_.variables_.find(name->symbol);
    if (variable == nullptr)
      throw Unmodelled{"a name that is not a variable"};
    std::vector<ExprPtr> subscripts;
    if (element != nullptr) {
      for (const parser::SectionSubscript &subscript : element->subscripts)
        subscripts.push_back(index(subscript));
      if (subscripts.size() != variable->shape.size())
        throw Unmodelled{"an array section"};
    }
    return ir::ref(variable, std::move(subscripts));
  }

  ExprPtr call(const parser::Call &call, const Tree *function) {
    const auto *name = std::get_if<parser::Name>(&std::get<0>(call.t).u);
    const std::optional<Callee> callee = calleeOf(name != nullptr ? name->symbol : nullptr);
    if (!callee || callee->kind == Callee::Kind::Indirect)
      throw Unmodelled{"an indirect call"};
    if (callee->kind == Callee::Kind::OtherIntrinsic)
      throw Unmodelled{"a call of the intrinsic " + callee->name};
    if (!callee->obstacle.empty())
      throw Unmodelled{"a call with " + callee->obstacle};
    const Arguments &arguments = std::get<1>(call.t);
    if (function == nullptr)
      return direct(*callee, arguments, std::nullopt);

    const std::optional<ir::Type> type = scalarTypeOf(*function);
    if (!type)
      throw Unmodelled{"an array-valued call of " + callee->name};
    if (type->kind != TypeKind::Other && callee->kind == Callee::Kind::PureIntrinsic)
      return intrinsic(callee->name, arguments, *function, *type);
    if (type->kind == TypeKind::Other || type->kind == TypeKind::Character)
      throw Unmodelled{"a call of " + callee->name + " whose result is not a number"};
    if (callee->kind == Callee::Kind::StatementFunction)
      return expansion(*callee, arguments, *type);
    return direct(*callee, arguments, type);
  }

private:
  using Arguments = std::list<parser::ActualArgSpec>;

  [[nodiscard]] ir::Type defaultType(TypeKind kind) const {
    return {kind, outer_.file_.text().source().kinds.integer};
  }

  ExprPtr value(const Boxed<Tree> &expr) { return outer_.value(expr.value()); }

  ExprPtr operand(const Boxed<Tree> &expr, bool logical) {
    ExprPtr result = value(expr);
    if (logical ? result->type.kind != TypeKind::Logical : !isNumeric(result->type))
      throw Unmodelled{DefinedOperator};
    return result;
  }

  ExprPtr index(const parser::SectionSubscript &subscript) {
    const auto *single = std::get_if<parser::IntExpr>(&subscript.u);
    if (single == nullptr)
      throw Unmodelled{"an array section"};
    ExprPtr result = value(single->thing);
    if (result->type.kind != TypeKind::Integer)
      throw Unmodelled{"a subscript that is not an integer"};
    return result;
  }

  // Operators.

  template <typename Node> ExprPtr translate(const Node &node, const Tree &) {
    if constexpr (OperatorOf<Node>.has_value())
      return binary(*OperatorOf<Node>, node);
    else if constexpr (std::is_same_v<Node, Tree::Concat>)
      throw Unmodelled{"a concatenation"};
    else if constexpr (std::is_same_v<Node, parser::ArrayConstructor>)
      throw Unmodelled{"an array constructor"};
    else if constexpr (std::is_same_v<Node, Tree::DefinedUnary> ||
                       std::is_same_v<Node, Tree::DefinedBinary>)
      throw Unmodelled{DefinedOperator};
    else
      throw Unmodelled{"an expression of a rare form"};
  }

  ExprPtr binary(BinaryOp op, const Tree::IntrinsicBinary &node) {
    const ExprPtr left = value(std::get<0>(node.t));
    const ExprPtr right = value(std::get<1>(node.t));
    const auto type = resultOf(op, left->type, right->type, defaultType(TypeKind::Logical));
    if (!type)
      throw Unmodelled{DefinedOperator};
    return ir::make(*type, ir::Binary{op, left, right});
  }

  ExprPtr translate(const Tree::Parentheses &node, const Tree &) {
    return parenthesized(value(node.v));
  }
  ExprPtr translate(const Tree::NOT &node, const Tree &) {
    return ir::unary(UnaryOp::Not, operand(node.v, true));
  }
  ExprPtr translate(const Tree::UnaryPlus &node, const Tree &) {
    const ExprPtr result = operand(node.v, false);
    return result->as<ir::Ref>() != nullptr ? parenthesized(result) : result;
  }
  ExprPtr translate(const Tree::Negate &node, const Tree &expr) {
    // Flang analyses a negative integer as one literal.
    if (const auto *literal = std::get_if<parser::LiteralConstant>(&node.v.value().u))
      if (const auto *integer = std::get_if<parser::IntLiteralConstant>(&literal->u))
        return integerLiteral(*integer, expr);
    return ir::unary(UnaryOp::Negate, operand(node.v, false));
  }

  // Literals.

  ExprPtr translate(const parser::LiteralConstant &literal, const Tree &expr) {
    if (const auto *integer = std::get_if<parser::IntLiteralConstant>(&literal.u))
      return integerLiteral(*integer, expr);
    if (const auto *real = std::get_if<parser::RealLiteralConstant>(&literal.u))
      return realLiteral(*real, expr);
    if (const auto *complex = std::get_if<parser::ComplexLiteralConstant>(&literal.u))
      return complexLiteral(*complex, expr);
    if (std::holds_alternative<parser::CharLiteralConstant>(literal.u) &&
        !outer_.file_.hasPlainLiterals(view(expr.source)))
      throw Unmodelled{"a string with special characters"};
    return required(foldedValueOf(expr), "a constant without a type");
  }

  ExprPtr integerLiteral(const parser::IntLiteralConstant &literal, const Tree &expr) {
    ExprPtr result = foldedValueOf(expr);
    // Flang widens a literal that is too large for its kind, and gfortran wraps it.
    if (!result || (!std::get<1>(literal.t) && result->type != defaultType(TypeKind::Integer)))
      throw Unmodelled{"a very large integer"};
    return result;
  }

  static ExprPtr realLiteral(const parser::RealLiteralConstant &literal, const Tree &expr) {
    const std::optional<ir::Type> type = scalarTypeOf(expr);
    std::string digits = literal.real.source.ToString();
    if (!type || type->kind != TypeKind::Real || llvm::is_contained(digits, 'q'))
      throw Unmodelled{"a real number of a rare kind"};
    std::replace(digits.begin(), digits.end(), 'd', 'e');
    return ir::make(*type, ir::RealLiteral{digits});
  }

  ExprPtr complexLiteral(const parser::ComplexLiteralConstant &literal, const Tree &expr) {
    const ExprPtr folded = required(foldedValueOf(expr), "a complex number of a rare kind");
    ir::Binary parts = *folded->as<ir::Binary>();
    const auto keepName = [&](const parser::ComplexPart &part, ExprPtr &slot) {
      if (const auto *named = std::get_if<parser::NamedConstant>(&part.u))
        if (const ir::Variable *constant = outer_.variables_.find(named->v.symbol))
          slot = ir::convert(ir::ref(constant), slot->type);
    };
    keepName(std::get<0>(literal.t), parts.left);
    keepName(std::get<1>(literal.t), parts.right);
    return ir::make(folded->type, std::move(parts));
  }

  // Names and calls.

  ExprPtr translate(const Boxed<parser::Designator> &designator, const Tree &) {
    return outer_.scalar(designator.value());
  }
  ExprPtr translate(const Boxed<parser::FunctionReference> &function, const Tree &expr) {
    return call(function.value().v, &expr);
  }

  static const Tree &plain(const parser::ActualArgSpec &argument) {
    const auto *expr = unbox<Tree>(std::get<parser::ActualArg>(argument.t));
    if (expr == nullptr)
      throw Unmodelled{"a call with a label, %VAL or %REF"};
    return *expr;
  }

  static const Tree &positional(const parser::ActualArgSpec &argument) {
    if (std::get<0>(argument.t))
      throw Unmodelled{"a call with a keyword argument"};
    return plain(argument);
  }

  ExprPtr actual(const Tree &expr, const Callee &callee) {
    const auto *designator = unbox<parser::Designator>(expr);
    if (designator == nullptr) {
      ExprPtr result = outer_.value(expr);
      if (result->type.kind == TypeKind::Other)
        throw Unmodelled{"a call with an argument of a rare type"};
      return result;
    }
    if (const parser::Name *name = nameIn(*designator))
      if (const auto passed = calleeOf(name->symbol); passed && !entityOf(name->symbol))
        return outer_.linker_.procedureRef(passed->name, outer_.targetOf(*passed));
    return callee.isElemental ? outer_.scalar(*designator) : reference(*designator);
  }

  ExprPtr direct(const Callee &callee, const Arguments &arguments, std::optional<ir::Type> type) {
    std::vector<ExprPtr> actuals;
    for (const parser::ActualArgSpec &argument : arguments)
      actuals.push_back(actual(positional(argument), callee));
    return outer_.linker_.call(callee.name, outer_.targetOf(callee), type, std::move(actuals));
  }

  ExprPtr intrinsic(const std::string &name, const Arguments &arguments, const Tree &expr,
                    ir::Type type) {
    if (type.kind == TypeKind::Integer || type.kind == TypeKind::Logical || isNumericInquiry(name))
      if (ExprPtr folded = refoldedValueOf(expr, outer_.variables_.scope()))
        return folded;
    const std::string what = "the intrinsic " + name;
    if (!isElementalIntrinsic(name))
      throw Unmodelled{what};
    std::vector<ExprPtr> values;
    bool hasKind = false;
    for (const parser::ActualArgSpec &argument : arguments) {
      const auto &keyword = std::get<0>(argument.t);
      const auto position = kindPosition(name);
      if (position && (keyword ? keyword->v.source == "kind" : values.size() == *position))
        hasKind = true;
      else
        values.push_back(outer_.value(positional(argument)));
    }
    return required(intrinsicCall(name, type, std::move(values), hasKind), what.c_str());
  }

  ExprPtr expansion(const Callee &callee, const Arguments &arguments, ir::Type type) {
    constexpr const char *What = "a statement function";
    // In an internal procedure, local names may hide those in the body of its host's function.
    const Tree *body = callee.scope == &outer_.variables_.scope()
                           ? outer_.variables_.statementFunction(*callee.scope, callee.name)
                           : nullptr;
    if (body == nullptr || arguments.size() != callee.dummies.size())
      throw Unmodelled{What};
    std::map<const Symbol *, ExprPtr> bindings;
    for (const auto &[dummy, argument] : llvm::zip(callee.dummies, arguments)) {
      const ExprPtr given = outer_.value(positional(argument));
      const std::optional<Entity> entity = entityOf(dummy);
      if (!entity || ir::hasCall(given) || entity->type.kind == TypeKind::Character ||
          !isAssignable(entity->type, given->type))
        throw Unmodelled{What};
      bindings[dummy] = parenthesized(ir::convert(given, entity->type));
    }
    const llvm::SaveAndRestore restore(outer_.bindings_, std::move(bindings));
    const ExprPtr result = outer_.value(*body);
    if (!isAssignable(type, result->type))
      throw Unmodelled{What};
    return parenthesized(ir::convert(result, type));
  }

  Expressions &outer_;
};

struct Expressions::Effects {
  llvm::SetVector<const ir::Variable *> reads;
  llvm::SetVector<const ir::Variable *> writes;
  /// ProcedureRefs, and the arguments of statement functions.
  std::vector<ExprPtr> others;
  std::set<const Symbol *> seen;
};

Expressions::Expressions(const ParsedFile &file, Linker &linker)
    : file_(file), linker_(linker),
      variables_(file.text().source(), linker, [this](const Tree &expr) -> ExprPtr {
        try {
          return value(expr);
        } catch (const Unmodelled &) {
          return nullptr;
        }
      }) {}

void Expressions::addInternalProcedure(const Scope &scope, ir::Procedure &procedure) {
  internalProcedures_[&scope] = &procedure;
}

Linker::Target Expressions::targetOf(const Callee &callee) const {
  const auto internal = internalProcedures_.find(callee.scope);
  return {callee.symbol, internal != internalProcedures_.end() ? internal->second : nullptr};
}

ExprPtr Expressions::value(const Tree &expr) {
  try {
    return Exact(*this).expression(expr);
  } catch (const Unmodelled &obstacle) {
    const std::optional<ir::Type> type = scalarTypeOf(expr);
    if (!type)
      throw;
    ir::OpaqueStmt effects = effectsOf(survey(expr));
    const auto isProcedure = [](const ExprPtr &read) {
      return read->as<ir::ProcedureRef>() != nullptr;
    };
    if (!effects.writes.empty() || llvm::any_of(effects.reads, isProcedure))
      throw;
    return ir::make(*type, ir::OpaqueExpr{obstacle.what, std::move(effects.reads)});
  }
}

ExprPtr Expressions::scalar(const parser::Designator &designator) {
  ExprPtr result = Exact(*this).reference(designator);
  const auto *named = result->as<ir::Ref>();
  if (named != nullptr && named->variable->isArray() && named->subscripts.empty())
    throw Unmodelled{"an operation on whole arrays"};
  if (named != nullptr && result->type.bytes == 0)
    throw Unmodelled{named->variable->unmodelled.empty() ? "a string of assumed length"
                                                         : named->variable->unmodelled};
  return result;
}

ExprPtr Expressions::subroutineCall(const parser::Call &call) {
  return Exact(*this).call(call, nullptr);
}

ir::OpaqueStmt Expressions::effectsOf(const Mentions &mentions) {
  Effects effects;
  addEffects(mentions, effects);
  ir::OpaqueStmt result;
  for (const ir::Variable *variable : effects.reads)
    result.reads.push_back(ir::ref(variable));
  llvm::append_range(result.reads, effects.others);
  for (const ir::Variable *variable : effects.writes)
    result.writes.push_back(ir::ref(variable));
  return result;
}

void Expressions::addEffects(const Mentions &mentions, Effects &effects) {
  std::set<const Symbol *> defined = mentions.defined;
  for (const Mentions::Argument &argument : mentions.arguments) {
    const std::optional<Callee> callee = calleeOf(argument.procedure);
    if (!callee || (callee->kind != Callee::Kind::PureIntrinsic &&
                    callee->kind != Callee::Kind::StatementFunction))
      defined.insert(argument.variable);
  }
  for (const Symbol *symbol : mentions.named)
    addName(symbol, defined.count(symbol) != 0, effects);
  for (const Tree *expr : mentions.expressions)
    for (const Symbol *procedure : proceduresIn(*expr))
      addName(procedure, false, effects);
  for (const parser::AssignmentStmt *assignment : mentions.assignments)
    if (const Symbol *procedure = procedureOf(*assignment))
      addName(procedure, false, effects);
}

void Expressions::addName(const Symbol *symbol, bool isDefined, Effects &effects) {
  if (const ir::Variable *variable = variables_.find(symbol)) {
    effects.reads.insert(variable);
    if (isDefined && variable->storage->kind != ir::StorageKind::Constant)
      effects.writes.insert(variable);
  }
  if (!effects.seen.insert(symbol).second)
    return;
  if (const auto bound = bindings_.find(symbol); bound != bindings_.end())
    effects.others.push_back(bound->second);
  for (const Symbol *member : membersOf(symbol))
    addName(member, true, effects);

  const std::optional<Callee> callee = calleeOf(symbol);
  if (!callee || callee->kind == Callee::Kind::PureIntrinsic)
    return;
  const Tree *body = callee->kind == Callee::Kind::StatementFunction && callee->scope != nullptr
                         ? variables_.statementFunction(*callee->scope, callee->name)
                         : nullptr;
  if (body != nullptr)
    addEffects(survey(*body), effects);
  else
    effects.others.push_back(linker_.procedureRef(callee->name, targetOf(*callee)));
}

bool isAssignable(ir::Type to, ir::Type from) {
  return isNumeric(to) ? isNumeric(from) : to.kind == from.kind && to.kind != TypeKind::Other;
}

} // namespace quern::frontend
