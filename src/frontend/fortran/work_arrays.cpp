#include "frontend/fortran/work_arrays.h"

#include "frontend/fortran/assignments.h"
#include "frontend/fortran/linear.h"

#include "ir/build.h"
#include "ir/temporaries.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::ExprPtr;

/// An ALLOCATE with STAT= is taken to succeed for an array of up to this many bytes.
constexpr std::int64_t ModestBytes = std::int64_t{1} << 28;

const parser::ActionStmt *actionIn(const parser::ExecutionPartConstruct &part) {
  const auto *construct = std::get_if<parser::ExecutableConstruct>(&part.u);
  const auto *statement = construct != nullptr
                              ? std::get_if<parser::Statement<parser::ActionStmt>>(&construct->u)
                              : nullptr;
  return statement != nullptr ? &statement->statement : nullptr;
}

const Symbol *symbolOf(const parser::AllocateObject &object) {
  const auto *name = std::get_if<parser::Name>(&object.u);
  return name != nullptr ? name->symbol : nullptr;
}

bool isNameOf(const Symbol *symbol, const Entity &array) {
  const std::optional<Entity> entity = entityOf(symbol);
  return entity && entity->local == array.local;
}

/// Also the one in `if (allocated(w)) deallocate (w)`.
const parser::DeallocateStmt *deallocationIn(const parser::ActionStmt *action) {
  const auto *guarded = action != nullptr ? unbox<parser::IfStmt>(*action) : nullptr;
  if (guarded == nullptr)
    return action != nullptr ? unbox<parser::DeallocateStmt>(*action) : nullptr;
  const auto *statement = unbox<parser::DeallocateStmt>(std::get<1>(guarded->t).statement);
  const Symbol *array =
      statement != nullptr ? symbolOf(std::get<0>(statement->t).front()) : nullptr;
  std::string condition = exprIn(std::get<0>(guarded->t))->source.ToString();
  llvm::erase(condition, ' ');
  return array != nullptr && condition == "allocated(" + nameOf(array) + ")" ? statement : nullptr;
}

bool frees(const parser::DeallocateStmt *statement, const Entity &array) {
  return statement != nullptr &&
         llvm::any_of(std::get<0>(statement->t), [&](const parser::AllocateObject &object) {
           return isNameOf(symbolOf(object), array);
         });
}

bool names(const Mentions &mentions, const Entity &array) {
  return llvm::any_of(mentions.named,
                      [&](const Symbol *symbol) { return isNameOf(symbol, array); });
}

/// The bounds that an array takes from a value, without evaluating it.
std::vector<ir::Dimension> boundsOf(const Syntax &value, Expressions &expressions) {
  std::vector<ir::Dimension> bounds;
  expressions.code().nested([&] {
    if (value.kind == Syntax::Kind::Designator && value.parts.back().subscripts.empty() &&
        expressions.path(value).back().rank() != 0)
      for (const View::Axis &axis : expressions.view(value).axes)
        bounds.push_back({axis.lower, minus(plus(axis.lower, axis.size()), ir::integer(1))});
    else
      for (const ExprPtr &extent : expressions.elements(value).extents)
        bounds.push_back({ir::integer(1), extent});
  });
  bool isKnown = true;
  for (const ir::Dimension &dimension : bounds)
    ir::forEachExpr(dimension.upper, [&](const ExprPtr &part) {
      isKnown &= part->as<ir::Ref>() == nullptr ||
                 part->as<ir::Ref>()->variable->bornAt != expressions.code().offset;
    });
  if (!isKnown)
    throw Unmodelled{};
  return bounds;
}

ExprPtr isModest(ir::Type element, llvm::ArrayRef<ir::Dimension> bounds) {
  const ExprPtr most = ir::integer(ModestBytes / std::max<std::int64_t>(element.bytes, 1));
  ExprPtr size = ir::integer(1);
  ExprPtr result;
  // No product overflows before one of these fails.
  for (const ir::Dimension &dimension : bounds) {
    const ExprPtr extent = plus(minus(dimension.upper, dimension.lower), ir::integer(1));
    size = times(size, extent);
    for (const ExprPtr &count : {extent, size})
      result = joined(ir::BinaryOp::And, result, predicate(ir::BinaryOp::LessEqual, count, most));
  }
  return result;
}

} // namespace

WorkArrays::~WorkArrays() {
  for (const Life &life : llvm::reverse(lives_))
    expressions_.variables().exchange(life.array, life.outer);
}

const Survey &WorkArrays::surveyOf(Position position) {
  const auto [entry, isNew] = surveys_.try_emplace(&*position);
  if (const auto *construct = std::get_if<parser::ExecutableConstruct>(&position->u);
      isNew && construct != nullptr)
    entry->second = survey(*construct);
  return entry->second;
}

/// Whether only the statements of this call of the procedure can see the array.
bool WorkArrays::isOwn(const Entity &array) const {
  Variables &variables = expressions_.variables();
  if (array.descriptor != Entity::Descriptor::Allocatable || array.shape.empty() || array.isDummy ||
      array.isResult || array.escapes || !array.unmodelled.empty() ||
      array.type.kind == ir::TypeKind::Character || array.owner != &variables.scope())
    return false;
  const ir::Variable &variable = *variables.find(array.used);
  const ir::Procedure &procedure = *variables.procedure();
  return !variable.bornAt && !variable.storage->escapes && procedure.unmodelled.empty() &&
         (variable.storage->kind == ir::StorageKind::Automatic ||
          procedure.kind == ir::ProcedureKind::Main) &&
         llvm::none_of(unit_.contained,
                       [&](const Unit &inner) { return names(survey(inner), array); });
}

/// Whether control can pass from `start` up to `end` only from the first to the last, or return.
bool WorkArrays::hasOneWayThrough(Position start, Position end) {
  std::set<SourceLabel> labels;
  std::set<SourceLabel> inside;
  std::set<SourceLabel> outside;
  bool isInside = false;
  for (auto position = block_.begin(); position != block_.end(); ++position) {
    const Survey &own = surveyOf(position);
    if (own.hasAssignedGoto || (isInside && !own.leaves.empty()))
      return false;
    (isInside ? inside : outside).insert(own.jumps.begin(), own.jumps.end());
    if (isInside)
      labels.insert(own.labels.begin(), own.labels.end());
    isInside = position != end && (isInside || position == start);
  }
  return std::includes(labels.begin(), labels.end(), inside.begin(), inside.end()) &&
         llvm::none_of(outside, [&](SourceLabel label) { return labels.count(label) != 0; });
}

std::optional<WorkArrays::Life> WorkArrays::lifeFrom(Position start, const Symbol *symbol) {
  const std::optional<Entity> array = entityOf(symbol);
  if (!array || !isOwn(*array))
    return std::nullopt;
  const auto end =
      std::find_if(start, block_.end(), [&](const parser::ExecutionPartConstruct &part) {
        return frees(deallocationIn(actionIn(part)), *array);
      });
  if ((end == block_.end() && &block_ != &unit_.execution->v) || !hasOneWayThrough(start, end))
    return std::nullopt;
  return Life{*array, end};
}

bool WorkArrays::isOnlyLife(Position start, const Life &life) {
  const auto mentions = [&](Position from, Position to) {
    std::ptrdiff_t count = 0;
    for (; from != to; ++from)
      count += llvm::count_if(surveyOf(from).named,
                              [&](const Symbol *symbol) { return isNameOf(symbol, life.array); });
    return count;
  };
  const parser::Block &all = unit_.execution->v;
  return mentions(all.begin(), all.end()) ==
         mentions(start, life.end == block_.end() ? life.end : std::next(life.end));
}

void WorkArrays::begin(Life life, llvm::ArrayRef<ir::Dimension> bounds) {
  Code &code = expressions_.code();
  Variables &variables = expressions_.variables();
  life.outer = variables.exchange(life.array, nullptr);
  const ir::Variable *array = variables.find(life.array.used);
  // It outlives the statement, unlike the temporaries that are born at its start.
  const auto own = [&](const ir::Variable *variable) {
    const_cast<ir::Variable *>(variable)->bornAt = code.offset - 1;
    variable->storage->kind = ir::StorageKind::Automatic;
  };
  own(array);
  // LBOUND and UBOUND of an empty dimension are 1 and 0.
  for (const auto &[dimension, given] : llvm::zip(array->shape, bounds)) {
    const ExprPtr lower = ir::convert(given.lower, ir::Int64);
    const ExprPtr upper = ir::convert(given.upper, ir::Int64);
    const auto unlessEmpty = [&](const ExprPtr &bound, std::int64_t otherwise) {
      return ir::intrinsic(
          ir::IntrinsicOp::Select,
          {bound, ir::integer(otherwise), predicate(ir::BinaryOp::GreaterEqual, upper, lower)});
    };
    const bool isFromOne = ir::constantValue(lower) == 1;
    own(dimension.lower->as<ir::Ref>()->variable);
    own(dimension.upper->as<ir::Ref>()->variable);
    code.emit(ir::Assign{dimension.lower, isFromOne ? lower : unlessEmpty(lower, 1)});
    code.emit(ir::Assign{dimension.upper,
                         isFromOne ? ir::intrinsic(ir::IntrinsicOp::Max, {upper, ir::integer(0)})
                                   : unlessEmpty(upper, 0)});
  }
  code.emit(ir::allocation(*array, false).node);
  lives_.push_back(std::move(life));
}

void WorkArrays::succeed(const parser::StatVariable &status, const ExprPtr &isSure) {
  Code &code = expressions_.code();
  const ExprPtr target = expressions_.scalar(syntaxOf(status.v.thing.thing, file_));
  code.emit(ir::Assign{target, ir::integer(0, target->type)});
  if (isSure) {
    ir::OpaqueStmt failure{"an ALLOCATE statement that may fail", {}, {target}};
    code.emit(ir::If{isSure, {}, {{code.location, std::move(failure)}}});
  }
}

bool WorkArrays::allocate(Position position, const parser::AllocateStmt &statement) {
  const parser::Expr *source = nullptr;
  const parser::Expr *mold = nullptr;
  const parser::StatVariable *status = nullptr;
  for (const parser::AllocOpt &option : std::get<2>(statement.t)) {
    if (const auto *given = std::get_if<parser::AllocOpt::Source>(&option.u))
      source = mold = &given->v.value();
    else if (const auto *shaped = std::get_if<parser::AllocOpt::Mold>(&option.u))
      mold = &shaped->v.value();
    else if (const auto *report = std::get_if<parser::StatOrErrmsg>(&option.u); report && !status)
      status = std::get_if<parser::StatVariable>(&report->u);
  }
  ExprPtr isSure;
  for (const parser::Allocation &item : std::get<1>(statement.t)) {
    const Symbol *symbol = symbolOf(std::get<0>(item.t));
    std::optional<Life> life = lifeFrom(position, symbol);
    if (!life || (status != nullptr && !isOnlyLife(position, *life)))
      return false;
    std::vector<ir::Dimension> bounds;
    for (const parser::AllocateShapeSpec &spec : std::get<1>(item.t)) {
      const auto &[lower, upper] = spec.t;
      bounds.push_back(
          {lower ? expressions_.bound(syntaxOf(*exprIn(lower), file_)) : ir::integer(1),
           expressions_.bound(syntaxOf(*exprIn(upper), file_))});
    }
    if (bounds.empty() && mold != nullptr)
      bounds = boundsOf(syntaxOf(*mold, file_), expressions_);
    if (bounds.size() != life->array.shape.size())
      return false;
    if (status != nullptr)
      isSure = joined(ir::BinaryOp::And, isSure, isModest(life->array.type, bounds));
    begin(std::move(*life), bounds);
    if (source == nullptr)
      continue;
    AssignmentSyntax fill{
        AssignmentSyntax::Kind::Plain, {Syntax::Kind::Designator}, syntaxOf(*source, file_)};
    fill.target.parts = {
        {symbol, std::vector(bounds.size(), Syntax{Syntax::Kind::Triplet, {}, {{}, {}, {}}})}};
    // The source is evaluated only once.
    if (std::get<1>(statement.t).size() > 1 && !proceduresIn(*source).empty())
      return false;
    translateAssignment(fill, std::nullopt, expressions_);
  }
  if (status != nullptr)
    succeed(*status, isSure);
  return true;
}

/// An array that no earlier statement names is not allocated.
bool WorkArrays::allocate(Position position, const parser::AssignmentStmt &statement) {
  if (&block_ != &unit_.execution->v)
    return false;
  const AssignmentSyntax syntax = syntaxOf(statement, file_);
  if (syntax.procedure != nullptr || syntax.value.rank == 0 || syntax.target.parts.size() != 1 ||
      !syntax.target.parts.front().subscripts.empty())
    return false;
  std::optional<Life> life = lifeFrom(position, syntax.target.parts.front().symbol);
  if (!life || !surveyOf(position).labels.empty())
    return false;
  for (auto earlier = block_.begin(); earlier != position; ++earlier)
    if (names(surveyOf(earlier), life->array))
      return false;
  begin(std::move(*life), boundsOf(syntax.value, expressions_));
  return true;
}

WorkArrays::Outcome WorkArrays::deallocate(Position position,
                                           const parser::DeallocateStmt &statement) {
  const std::size_t before = lives_.size();
  llvm::erase_if(lives_, [&](const Life &life) {
    if (life.end == position)
      expressions_.variables().exchange(life.array, life.outer);
    return life.end == position;
  });
  if (before - lives_.size() < std::get<0>(statement.t).size())
    return before == lives_.size() ? Outcome::Other : Outcome::Declares;
  for (const parser::StatOrErrmsg &option : std::get<1>(statement.t))
    if (const auto *status = std::get_if<parser::StatVariable>(&option.u))
      succeed(*status, nullptr);
  return Outcome::Translated;
}

WorkArrays::Outcome WorkArrays::translate(Position position) {
  const parser::ActionStmt *action = actionIn(*position);
  const std::size_t lives = lives_.size();
  Outcome outcome = Outcome::Other;
  ir::Block code;
  try {
    code = expressions_.code().nested([&] {
      if (const auto *freeing = deallocationIn(action))
        outcome = deallocate(position, *freeing);
      else if (const auto *listing = unbox<parser::AllocateStmt>(*action))
        outcome = allocate(position, *listing) ? Outcome::Translated : Outcome::Other;
      else if (const auto *assignment = unbox<parser::AssignmentStmt>(*action))
        outcome = allocate(position, *assignment) ? Outcome::Declares : Outcome::Other;
    });
  } catch (const Unmodelled &) {
    outcome = Outcome::Other;
  }
  if (outcome != Outcome::Other)
    llvm::move(code, std::back_inserter(*expressions_.code().out));
  for (; outcome == Outcome::Other && lives_.size() > lives; lives_.pop_back())
    expressions_.variables().exchange(lives_.back().array, lives_.back().outer);
  return outcome;
}

} // namespace quern::frontend
