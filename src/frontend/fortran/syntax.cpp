#include "frontend/fortran/syntax.h"

#include "frontend/fortran/parse_tree.h"
#include "frontend/fortran/symbols.h"
#include "ir/build.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::TypeKind;
using Kind = Syntax::Kind;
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

Syntax rare(const char *what) { return {Kind::Rare, what}; }

Syntax literal(ir::ExprPtr value, const char *otherwise) {
  Syntax result{value ? Kind::Literal : Kind::Rare, otherwise};
  result.literal = std::move(value);
  return result;
}

/// Whether the operands have types and ranks that the language's own operator takes.
bool isIntrinsic(const Syntax &operation) {
  const bool isLogical = operation.kind == Kind::Binary ? operation.binary >= BinaryOp::And
                                                        : operation.unary == ir::UnaryOp::Not;
  const Syntax &left = operation.operands.front();
  const Syntax &right = operation.operands.back();
  const auto fits = [&](const Syntax &operand) {
    const TypeKind kind = operand.type.value_or(ir::Type()).kind;
    return isLogical
               ? kind == TypeKind::Logical
               : kind == TypeKind::Integer || kind == TypeKind::Real || kind == TypeKind::Complex;
  };
  return fits(left) && fits(right) && (left.rank == right.rank || left.rank * right.rank == 0);
}

class Reader {
public:
  explicit Reader(const ParsedFile &file) : file_(file) {}

  /// Null is an operand that was left out.
  Syntax expression(const Tree *expr) {
    if (expr == nullptr)
      return {};
    Syntax result = std::visit([&](const auto &node) { return read(node, *expr); }, expr->u);
    const bool isOperator =
        result.kind == Kind::Unary || result.kind == Kind::Binary || result.kind == Kind::Plus;
    // Flang folds `1 * f(x)` to the call, so the operands must show that the operator is the
    // user's.
    if (isOperator && !std::holds_alternative<Tree::Parentheses>(expr->u) && !isIntrinsic(result))
      if (result.symbol = procedureOf(*expr); result.symbol != nullptr)
        result.kind = Kind::Call;
    result.source = expr;
    std::tie(result.type, result.rank) = elementsOf(*expr);
    return result;
  }

  Syntax designator(const parser::Designator &designator) {
    const auto *data = std::get_if<parser::DataRef>(&designator.u);
    return data != nullptr ? reference(*data) : Syntax{Kind::Partial, "a substring"};
  }

  /// `resolved` is the procedure that Flang found for it.
  Syntax call(const parser::Call &call, const Symbol *resolved) {
    Syntax result{Kind::Call};
    const auto &called = std::get<0>(call.t).u;
    if (const auto *name = std::get_if<parser::Name>(&called)) {
      result.symbol = name->symbol;
    } else {
      const parser::StructureComponent &binding = std::get<1>(called).v.thing;
      result.symbol = resolved;
      if (const std::optional<std::string> dummy = passedObjectOf(binding.component.symbol))
        result.operands.emplace_back(reference(binding.base)).keyword = *dummy;
      if (entityOf(binding.component.symbol)) {
        const Syntax object = reference(binding.base);
        if (object.kind != Kind::Designator)
          return rare("an indirect call");
        result.parts = object.parts;
        result.parts.push_back({binding.component.symbol});
      }
    }
    for (const parser::ActualArgSpec &argument : std::get<1>(call.t)) {
      if (std::holds_alternative<parser::AltReturnSpec>(std::get<parser::ActualArg>(argument.t).u))
        continue;
      const auto *expr = unbox<Tree>(std::get<parser::ActualArg>(argument.t));
      if (expr == nullptr)
        return rare("a call with %VAL or %REF");
      add(result, expr, std::get<0>(argument.t));
    }
    return result;
  }

private:
  void add(Syntax &parent, const Tree *expr, const std::optional<parser::Keyword> &keyword) {
    parent.operands.push_back(expression(expr));
    if (keyword)
      parent.operands.back().keyword = keyword->v.ToString();
  }

  Syntax operation(Kind kind, std::initializer_list<const Tree *> operands) {
    Syntax result{kind, "a defined operator"};
    for (const Tree *operand : operands)
      result.operands.push_back(expression(operand));
    return result;
  }

  Syntax unary(ir::UnaryOp op, const Tree::IntrinsicUnary &node) {
    Syntax result = operation(Kind::Unary, {&node.v.value()});
    result.unary = op;
    return result;
  }

  Syntax reference(const parser::DataRef &data) {
    Syntax result{Kind::Designator};
    if (const auto *name = std::get_if<parser::Name>(&data.u)) {
      result.parts.push_back({name->symbol});
    } else if (const auto *component = unbox<parser::StructureComponent>(data)) {
      result = reference(component->base);
      result.parts.push_back({component->component.symbol});
    } else if (const auto *element = unbox<parser::ArrayElement>(data)) {
      result = reference(element->base);
      if (result.kind == Kind::Designator)
        for (const parser::SectionSubscript &item : element->subscripts)
          result.parts.back().subscripts.push_back(subscript(item));
    } else {
      return {Kind::Partial, "a coarray"};
    }
    return result;
  }

  Syntax subscript(const parser::SectionSubscript &subscript) {
    if (const auto *single = std::get_if<parser::IntExpr>(&subscript.u))
      return expression(exprIn(*single));
    const auto &[lower, upper, step] = std::get<parser::SubscriptTriplet>(subscript.u).t;
    return operation(Kind::Triplet, {exprIn(lower), exprIn(upper), exprIn(step)});
  }

  // Operators and calls.

  template <typename Node> Syntax read(const Node &node, const Tree &) {
    if constexpr (OperatorOf<Node>.has_value()) {
      Syntax result =
          operation(Kind::Binary, {&std::get<0>(node.t).value(), &std::get<1>(node.t).value()});
      result.binary = *OperatorOf<Node>;
      return result;
    } else if constexpr (std::is_same_v<Node, Tree::Concat>) {
      return rare("a concatenation");
    } else {
      return rare("an expression of a rare form");
    }
  }

  Syntax read(const Tree::DefinedUnary &node, const Tree &expr) {
    Syntax result = operation(Kind::Call, {&std::get<1>(node.t).value()});
    result.symbol = procedureOf(expr);
    return result;
  }
  Syntax read(const Tree::DefinedBinary &node, const Tree &expr) {
    Syntax result =
        operation(Kind::Call, {&std::get<1>(node.t).value(), &std::get<2>(node.t).value()});
    result.symbol = procedureOf(expr);
    return result;
  }
  Syntax read(const Tree::Parentheses &node, const Tree &) {
    return unary(ir::UnaryOp::Parentheses, node);
  }
  Syntax read(const Tree::NOT &node, const Tree &) { return unary(ir::UnaryOp::Not, node); }
  Syntax read(const Tree::UnaryPlus &node, const Tree &) {
    return operation(Kind::Plus, {&node.v.value()});
  }
  Syntax read(const Tree::Negate &node, const Tree &expr) {
    // Flang analyses a negative integer as one literal.
    if (const auto *constant = std::get_if<parser::LiteralConstant>(&node.v.value().u))
      if (const auto *integer = std::get_if<parser::IntLiteralConstant>(&constant->u))
        return integerLiteral(*integer, expr);
    return unary(ir::UnaryOp::Negate, node);
  }
  Syntax read(const Boxed<parser::Designator> &node, const Tree &) {
    return designator(node.value());
  }
  Syntax read(const Boxed<parser::FunctionReference> &function, const Tree &expr) {
    const parser::Call &node = function.value().v;
    const bool isNamed = std::holds_alternative<parser::Name>(std::get<0>(node.t).u);
    return call(node, isNamed ? nullptr : procedureOf(expr));
  }

  // Constructors.

  Syntax read(const parser::StructureConstructor &node, const Tree &) {
    Syntax result{Kind::Structure, "a structure constructor"};
    for (const parser::ComponentSpec &component : std::get<1>(node.t))
      add(result, &std::get<1>(component.t).v.value(), std::get<0>(component.t));
    return result;
  }

  Syntax read(const parser::ArrayConstructor &node, const Tree &) {
    Syntax result{Kind::List, "an array constructor"};
    addItems(std::get<1>(node.v.t), result);
    return result;
  }

  void addItems(const std::list<parser::AcValue> &items, Syntax &list) {
    for (const parser::AcValue &item : items) {
      const auto *loop = unbox<parser::AcImpliedDo>(item);
      if (loop == nullptr) {
        list.operands.push_back(expression(unbox<Tree>(item)));
        continue;
      }
      const auto &bounds = std::get<1>(std::get<1>(loop->t).t);
      Syntax &inner = list.operands.emplace_back(operation(
          Kind::ImpliedDo, {exprIn(bounds.lower), exprIn(bounds.upper), exprIn(bounds.step)}));
      inner.symbol = bounds.name.thing.thing.symbol;
      addItems(std::get<0>(loop->t), inner);
    }
  }

  // Literals.

  Syntax read(const parser::LiteralConstant &constant, const Tree &expr) {
    if (const auto *integer = std::get_if<parser::IntLiteralConstant>(&constant.u))
      return integerLiteral(*integer, expr);
    if (const auto *real = std::get_if<parser::RealLiteralConstant>(&constant.u))
      return realLiteral(*real, expr);
    if (const auto *complex = std::get_if<parser::ComplexLiteralConstant>(&constant.u))
      return complexLiteral(*complex, expr);
    if (std::holds_alternative<parser::CharLiteralConstant>(constant.u) &&
        !file_.hasPlainLiterals(view(expr.source)))
      return rare("a string with special characters");
    return literal(foldedValueOf(expr), "a constant without a type");
  }

  Syntax integerLiteral(const parser::IntLiteralConstant &constant, const Tree &expr) {
    ir::ExprPtr value = foldedValueOf(expr);
    // Flang widens a literal that is too large for its kind, and gfortran wraps it.
    if (value && !std::get<1>(constant.t) &&
        value->type.bytes != file_.text().source().kinds.integer)
      value = nullptr;
    return literal(value, "a very large integer");
  }

  static Syntax realLiteral(const parser::RealLiteralConstant &constant, const Tree &expr) {
    const std::optional<ir::Type> type = scalarTypeOf(expr);
    std::string digits = constant.real.source.ToString();
    const bool isPlain = type && type->kind == TypeKind::Real && !llvm::is_contained(digits, 'q');
    std::replace(digits.begin(), digits.end(), 'd', 'e');
    return literal(isPlain ? ir::make(*type, ir::RealLiteral{digits}) : nullptr,
                   "a real number of a rare kind");
  }

  static Syntax complexLiteral(const parser::ComplexLiteralConstant &constant, const Tree &expr) {
    Syntax result = literal(foldedValueOf(expr), "a complex number of a rare kind");
    for (const parser::ComplexPart *part : {&std::get<0>(constant.t), &std::get<1>(constant.t)}) {
      const auto *named = std::get_if<parser::NamedConstant>(&part->u);
      result.parts.push_back({named != nullptr ? named->v.symbol : nullptr});
    }
    return result;
  }

  const ParsedFile &file_;
};

/// Takes the wrappers off the statements in a WHERE or a FORALL.
struct Unwrapper {
  const ParsedFile &file;

  template <typename Node> AssignmentSyntax operator()(const Node &node) const {
    return syntaxOf(node, file);
  }
  template <typename Node> AssignmentSyntax operator()(const Boxed<Node> &box) const {
    return (*this)(box.value());
  }
  template <typename Node> AssignmentSyntax operator()(const parser::Statement<Node> &node) const {
    return (*this)(node.statement);
  }
  AssignmentSyntax operator()(const parser::ForallAssignmentStmt &node) const {
    return std::visit(*this, node.u);
  }
  AssignmentSyntax operator()(const parser::PointerAssignmentStmt &) const {
    throw Unmodelled{"a pointer assignment"};
  }
};

template <typename Union>
std::vector<AssignmentSyntax> bodyOf(const std::list<Union> &nodes, const ParsedFile &file) {
  std::vector<AssignmentSyntax> body;
  body.reserve(nodes.size());
  for (const Union &node : nodes)
    body.push_back(std::visit(Unwrapper{file}, node.u));
  return body;
}

AssignmentSyntax where(const parser::LogicalExpr &mask, std::vector<AssignmentSyntax> body,
                       const ParsedFile &file) {
  AssignmentSyntax result{AssignmentSyntax::Kind::Where};
  result.mask = syntaxOf(*exprIn(mask), file);
  result.body = std::move(body);
  return result;
}

} // namespace

Syntax syntaxOf(const Tree &expr, const ParsedFile &file) { return Reader(file).expression(&expr); }

Syntax syntaxOf(const parser::Variable &variable, const ParsedFile &file) {
  const auto *designator = unbox<parser::Designator>(variable);
  return designator != nullptr ? Reader(file).designator(*designator)
                               : rare("an assignment through a procedure");
}

Syntax syntaxOf(const parser::CallStmt &call, const ParsedFile &file) {
  return Reader(file).call(call.call, procedureOf(call));
}

AssignmentSyntax syntaxOf(const parser::AssignmentStmt &statement, const ParsedFile &file) {
  return {AssignmentSyntax::Kind::Plain, syntaxOf(std::get<0>(statement.t), file),
          syntaxOf(std::get<1>(statement.t), file), procedureOf(statement)};
}

AssignmentSyntax syntaxOf(const parser::WhereStmt &statement, const ParsedFile &file) {
  return where(std::get<0>(statement.t), {syntaxOf(std::get<1>(statement.t), file)}, file);
}

AssignmentSyntax syntaxOf(const parser::WhereConstruct &construct, const ParsedFile &file) {
  const auto &[first, body, masked, unmasked, end] = construct.t;
  AssignmentSyntax result = where(std::get<1>(first.statement.t), bodyOf(body, file), file);
  AssignmentSyntax *last = &result;
  for (const parser::WhereConstruct::MaskedElsewhere &branch : masked)
    last = &last->otherwise.emplace_back(where(std::get<0>(std::get<0>(branch.t).statement.t),
                                               bodyOf(std::get<1>(branch.t), file), file));
  if (unmasked)
    last->otherwise = bodyOf(std::get<1>(unmasked->t), file);
  return result;
}

AssignmentSyntax syntaxOf(const parser::ConcurrentHeader &header, const ParsedFile &file) {
  Reader reader(file);
  AssignmentSyntax result{AssignmentSyntax::Kind::Forall};
  for (const parser::ConcurrentControl &control : std::get<1>(header.t)) {
    const auto &[name, lower, upper, step] = control.t;
    result.indices.push_back({name.symbol, reader.expression(exprIn(lower)),
                              reader.expression(exprIn(upper)), reader.expression(exprIn(step))});
  }
  result.mask = reader.expression(exprIn(std::get<2>(header.t)));
  return result;
}

AssignmentSyntax syntaxOf(const parser::ForallStmt &statement, const ParsedFile &file) {
  AssignmentSyntax result = syntaxOf(std::get<0>(statement.t).value(), file);
  result.body.push_back(Unwrapper{file}(std::get<1>(statement.t).statement));
  return result;
}

AssignmentSyntax syntaxOf(const parser::ForallConstruct &construct, const ParsedFile &file) {
  const auto &[first, body, end] = construct.t;
  AssignmentSyntax result = syntaxOf(std::get<1>(first.statement.t).value(), file);
  result.body = bodyOf(body, file);
  return result;
}

} // namespace quern::frontend
