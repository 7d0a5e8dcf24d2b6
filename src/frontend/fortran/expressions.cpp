#include "frontend/fortran/expressions.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::TypeKind;
using ir::UnaryOp;
using Kind = Syntax::Kind;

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

ExprPtr scalarIn(const View &view) {
  if (!view.axes.empty())
    throw Unmodelled{"an operation on whole arrays"};
  const ir::Variable &variable = *view.variable;
  if (variable.type.bytes == 0)
    throw Unmodelled{variable.unmodelled.empty() ? "a string of assumed length"
                                                 : variable.unmodelled};
  return view.first();
}

} // namespace

struct Expressions::Effects {
  llvm::SetVector<const ir::Variable *> reads;
  llvm::SetVector<const ir::Variable *> writes;
  /// ProcedureRefs, and the values that names are bound to.
  std::vector<ExprPtr> others;
  std::set<const Symbol *> seen;
};

Expressions::Expressions(const ParsedFile &file, Linker &linker)
    : file_(file), linker_(linker),
      variables_(
          file.text().source(), linker,
          [this](const parser::Expr &expr) -> ExprPtr {
            const llvm::SaveAndRestore<ir::Block *> declaring(code_.out, nullptr);
            try {
              return value(expr);
            } catch (const Unmodelled &) {
              return nullptr;
            }
          },
          [this](const Entity &entity, ir::Variable &variable) {
            objects_.describe(entity, variable);
          }),
      objects_(variables_, linker) {}

void Expressions::addInternalProcedure(const Scope &scope, ir::Procedure &procedure) {
  internalProcedures_[&scope] = &procedure;
}

bool Expressions::mayRegroup(ir::Type type) const {
  if (type.kind != TypeKind::Real && type.kind != TypeKind::Complex)
    return true;
  const std::int64_t precision = type.kind == TypeKind::Complex ? type.bytes / 2 : type.bytes;
  return precision >= linker_.regroupedBytes(source());
}

Linker::Target Expressions::targetOf(const Callee &callee) const {
  const auto internal = internalProcedures_.find(callee.scope);
  return {callee.symbol, internal != internalProcedures_.end() ? internal->second : nullptr,
          callee.isPrivate};
}

// Values.

ExprPtr Expressions::value(const parser::Expr &expr) { return value(syntaxOf(expr, file_)); }

ExprPtr Expressions::value(const Syntax &syntax) {
  if (const auto found = substitutes_.find(&syntax); found != substitutes_.end())
    return found->second;
  if (const auto found = hoisted_.find(syntax.source); found != hoisted_.end())
    return found->second;
  if (syntax.rank != 0)
    throw Unmodelled{"an operation on whole arrays"};
  const std::size_t emitted = code_.out != nullptr ? code_.out->size() : 0;
  try {
    return exact(syntax);
  } catch (const Unmodelled &obstacle) {
    if (code_.out != nullptr)
      code_.out->resize(emitted);
    if (!syntax.type || syntax.source == nullptr)
      throw;
    ir::OpaqueStmt effects = effectsOf(survey(*syntax.source));
    const auto isProcedure = [](const ExprPtr &read) {
      return read->as<ir::ProcedureRef>() != nullptr;
    };
    if (!effects.writes.empty() || llvm::any_of(effects.reads, isProcedure))
      throw;
    return ir::make(*syntax.type, ir::OpaqueExpr{obstacle.what, std::move(effects.reads)});
  }
}

ExprPtr Expressions::bound(const Syntax &syntax) {
  if (syntax.kind == Kind::Absent)
    return nullptr;
  ExprPtr result = value(syntax);
  if (result->type.kind != TypeKind::Integer || ir::hasCall(result))
    throw Unmodelled{"a bound that calls a function"};
  return result;
}

ExprPtr Expressions::exact(const Syntax &syntax) {
  switch (syntax.kind) {
  case Kind::Literal:
    return literal(syntax);
  case Kind::Designator:
    return scalar(syntax);
  case Kind::Plus:
  case Kind::Unary:
  case Kind::Binary:
    return operation(syntax);
  case Kind::Call:
    if (!syntax.type)
      throw Unmodelled{"a call whose result has no type"};
    return call(syntax, syntax.type);
  default:
    throw Unmodelled{syntax.what};
  }
}

ExprPtr Expressions::operation(const Syntax &syntax) {
  ExprPtr left = value(syntax.operands.front());
  if (syntax.kind == Kind::Binary) {
    const ExprPtr right = value(syntax.operands.back());
    const ir::Type logical{TypeKind::Logical, file_.text().source().kinds.integer};
    const auto type = resultOf(syntax.binary, left->type, right->type, logical);
    if (!type)
      throw Unmodelled{syntax.what};
    return ir::make(*type, ir::Binary{syntax.binary, left, right});
  }
  if (syntax.kind == Kind::Unary && syntax.unary == UnaryOp::Parentheses)
    return ir::unary(UnaryOp::Parentheses, left);
  if (syntax.unary == UnaryOp::Not ? left->type.kind != TypeKind::Logical : !isNumeric(left->type))
    throw Unmodelled{syntax.what};
  if (syntax.kind == Kind::Plus && left->as<ir::Ref>() == nullptr)
    return left;
  return ir::unary(syntax.unary, left);
}

ExprPtr Expressions::literal(const Syntax &syntax) {
  if (syntax.parts.empty())
    return syntax.literal;
  ir::Binary parts = *syntax.literal->as<ir::Binary>();
  const auto keepName = [&](const Syntax::Part &part, ExprPtr &slot) {
    if (const ir::Variable *constant = variables_.find(part.symbol))
      slot = ir::convert(ir::ref(constant), slot->type);
  };
  keepName(syntax.parts.front(), parts.left);
  keepName(syntax.parts.back(), parts.right);
  return ir::make(syntax.literal->type, std::move(parts));
}

const ir::Variable *Expressions::temporary(const std::string &name, ir::Type type) {
  if (code_.out == nullptr)
    throw Unmodelled{"an operation on arrays in a declaration"};
  return &variables_.temporary(name, type, code_.offset);
}

ExprPtr Expressions::snapshot(const ExprPtr &value) {
  if (value->type.bytes == 0)
    throw Unmodelled{"a value of unknown size"};
  ExprPtr copy = ir::ref(temporary("q_value", value->type));
  code_.emit(ir::Assign{copy, value});
  return copy;
}

// Designators.

std::vector<Selector> Expressions::selectors(const Syntax::Part &part) {
  std::vector<Selector> result;
  for (const Syntax &subscript : part.subscripts) {
    Selector &selector = result.emplace_back();
    if (subscript.kind == Kind::Triplet) {
      selector.lower = bound(subscript.operands[0]);
      selector.upper = bound(subscript.operands[1]);
      selector.step = bound(subscript.operands[2]);
    } else if (subscript.rank == 0) {
      selector.index = value(subscript);
      if (selector.index->type.kind != TypeKind::Integer)
        throw Unmodelled{"a subscript that is not an integer"};
    } else {
      const Elements indices = elements(subscript);
      selector.upper = indices.extents.at(0);
      selector.vector = [at = indices.at](const ExprPtr &position) { return at({position}); };
    }
  }
  return result;
}

Path Expressions::path(const Syntax &designator) {
  if (designator.kind != Kind::Designator)
    throw Unmodelled{designator.kind >= Kind::Partial ? designator.what : "an array expression"};
  Path result;
  for (const Syntax::Part &part : designator.parts) {
    const auto bound = result.empty() ? bindings_.find(part.symbol) : bindings_.end();
    if (bound == bindings_.end()) {
      const std::optional<Entity> entity = entityOf(part.symbol);
      if (!entity)
        throw Unmodelled{"a name that is not a variable"};
      result.push_back({*entity, selectors(part)});
      continue;
    }
    const auto *selected = std::get_if<Path>(&bound->second);
    if (selected == nullptr)
      throw Unmodelled{"an associate name for a section"};
    result = *selected;
    if (!part.subscripts.empty())
      result.back().subscripts = selectors(part);
  }
  return result;
}

View Expressions::view(const Syntax &designator) {
  if (designator.kind == Kind::Designator && designator.parts.size() == 1) {
    const auto bound = bindings_.find(designator.parts.front().symbol);
    if (bound != bindings_.end() && std::holds_alternative<View>(bound->second)) {
      View section = std::get<View>(bound->second);
      section.select(0, selectors(designator.parts.front()));
      return section;
    }
  }
  return objects_.view(path(designator));
}

ExprPtr Expressions::scalar(const Syntax &designator) {
  if (designator.kind == Kind::Designator && designator.parts.size() == 1) {
    const auto bound = bindings_.find(designator.parts.front().symbol);
    if (bound != bindings_.end() && std::holds_alternative<ExprPtr>(bound->second))
      return std::get<ExprPtr>(bound->second);
  }
  return scalarIn(view(designator));
}

// Effects.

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
  for (const parser::Expr *expr : mentions.expressions)
    for (const Symbol *procedure : proceduresIn(*expr))
      addName(procedure, false, effects);
  for (const parser::AssignmentStmt *assignment : mentions.assignments)
    if (const Symbol *procedure = procedureOf(*assignment))
      addName(procedure, false, effects);
}

void Expressions::addBinding(const Binding &binding, bool isDefined, Effects &effects) {
  std::vector<ExprPtr> values;
  if (const auto *selected = std::get_if<Path>(&binding)) {
    addName(selected->front().entity.used, isDefined, effects);
    for (const Step &step : *selected)
      for (const Selector &subscript : step.subscripts)
        values.push_back(subscript.index);
  } else if (const auto *section = std::get_if<View>(&binding)) {
    effects.reads.insert(section->variable);
    if (isDefined)
      effects.writes.insert(section->variable);
    values.push_back(section->first());
    for (const View::Axis &axis : section->axes)
      values.push_back(axis.extent);
  } else {
    values.push_back(std::get<ExprPtr>(binding));
  }
  llvm::copy_if(values, std::back_inserter(effects.others),
                [](const ExprPtr &value) { return value != nullptr; });
}

void Expressions::addName(const Symbol *symbol, bool isDefined, Effects &effects) {
  if (const ir::Variable *variable = variables_.find(symbol)) {
    effects.reads.insert(variable);
    if (isDefined && variable->storage->kind != ir::StorageKind::Constant)
      effects.writes.insert(variable);
  }
  if (const auto bound = bindings_.find(symbol); bound != bindings_.end())
    addBinding(bound->second, isDefined, effects);
  if (!effects.seen.insert(symbol).second)
    return;
  for (const Symbol *member : membersOf(symbol))
    addName(member, true, effects);

  const std::optional<Callee> callee = calleeOf(symbol);
  if (!callee || callee->kind == Callee::Kind::PureIntrinsic)
    return;
  const parser::Expr *body =
      callee->kind == Callee::Kind::StatementFunction && callee->scope != nullptr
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

std::vector<const Syntax *> inOrder(const Syntax &call, llvm::ArrayRef<std::string> dummies) {
  std::vector<const Syntax *> ordered(dummies.size());
  for (const bool named : {true, false}) {
    for (const Syntax &operand : call.operands) {
      if (operand.keyword.empty() == named)
        continue;
      const auto position = named ? llvm::find(dummies, operand.keyword) - dummies.begin()
                                  : llvm::find(ordered, nullptr) - ordered.begin();
      if (static_cast<std::size_t>(position) == ordered.size())
        throw Unmodelled{"a call whose arguments do not fit"};
      ordered[position] = &operand;
    }
  }
  return ordered;
}

std::optional<Entity> optionalNamedBy(const Syntax &syntax) {
  std::optional<Entity> entity;
  if (syntax.kind == Kind::Designator && syntax.parts.size() == 1 &&
      syntax.parts.front().subscripts.empty())
    entity = entityOf(syntax.parts.front().symbol);
  return entity && entity->isOptional ? entity : std::nullopt;
}

} // namespace quern::frontend
