#include "frontend/fortran/variables.h"

#include "frontend/fortran/intrinsics.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace quern::frontend {
namespace {

using ir::ExprPtr;
using ir::StorageKind;
using ir::TypeKind;

bool isFloating(ir::Type type) {
  return type.kind == TypeKind::Real || type.kind == TypeKind::Complex;
}

ExprPtr boundLiteral(std::int64_t value) {
  return ir::integer(value, {TypeKind::Integer, llvm::isInt<32>(value) ? 4 : 8});
}

std::optional<std::int64_t> elementCount(const Entity &entity) {
  std::int64_t count = 1;
  for (const Entity::Bounds &bounds : entity.shape) {
    if (!bounds.lower || !bounds.upper ||
        llvm::MulOverflow(count, std::max<std::int64_t>(*bounds.upper - *bounds.lower + 1, 0),
                          count) != 0)
      return std::nullopt;
  }
  return count;
}

/// The same value without the names of other constants, which its user may not be able to see.
/// Null if it cannot be printed.
ExprPtr withoutNames(const ExprPtr &expr) {
  if (const auto *named = expr->as<ir::Ref>()) {
    const ir::Variable &constant = *named->variable;
    std::int64_t element = 0;
    if (constant.shape.size() == 1 && named->subscripts.size() == 1) {
      const auto subscript = ir::constantValue(named->subscripts.front());
      const auto lower = ir::constantValue(constant.shape.front().lower);
      element = subscript && lower ? *subscript - *lower : -1;
    } else if (constant.isArray()) {
      return nullptr;
    }
    if (element < 0 || static_cast<std::size_t>(element) >= constant.initial.size())
      return nullptr;
    const ExprPtr value = withoutNames(constant.initial[element]);
    return value ? ir::unary(ir::UnaryOp::Parentheses, ir::convert(value, constant.type)) : nullptr;
  }
  bool complete = true;
  const ExprPtr copy = ir::mapOperands(expr, [&](const ExprPtr &operand) {
    ExprPtr result = withoutNames(operand);
    complete = complete && result;
    return result;
  });
  return complete ? copy : nullptr;
}

bool isPrintable(const ExprPtr &expr) {
  const auto *named = expr->as<ir::Ref>();
  return expr->as<ir::OpaqueExpr>() == nullptr && expr->as<ir::Call>() == nullptr &&
         (named == nullptr || named->variable->unmodelled.empty()) &&
         llvm::all_of(ir::operands(*expr), isPrintable);
}

/// Whether every compiler gives the constant expression the same bits.
bool isExact(const ExprPtr &expr) {
  if (const auto *named = expr->as<ir::Ref>())
    return named->variable->unmodelled.empty() && llvm::all_of(named->variable->initial, isExact);
  if (const auto *call = expr->as<ir::Intrinsic>(); call && call->op == ir::IntrinsicOp::Library)
    return false;
  if (const auto *node = expr->as<ir::Binary>(); node && isFloating(expr->type)) {
    const bool scales = node->op == ir::BinaryOp::Multiply || node->op == ir::BinaryOp::Divide;
    if (node->op == ir::BinaryOp::Power || (scales && expr->type.kind == TypeKind::Complex))
      return false;
  }
  return llvm::all_of(ir::operands(*expr), isExact);
}

bool isLocal(const ir::Storage &storage) {
  return storage.kind == StorageKind::Automatic || storage.kind == StorageKind::Static ||
         storage.kind == StorageKind::Dummy;
}

} // namespace

void Variables::enter(const Scope &scope, const ScopeFacts &facts, Declarations declarations,
                      ir::Procedure *procedure) {
  if (facts.kind != ir::ProcedureKind::Internal) {
    variables_.clear();
    procedureAddresses_.clear();
  }
  current_ = &scope;
  owners_[&scope] = {procedure, std::move(declarations), facts.isRecursive};
  for (const SharedBlock &block : layOut(facts.association))
    place(block);
  // These declarations bear on a storage block even if no statement here names them.
  for (const Symbol *symbol : facts.entities) {
    const std::optional<Entity> entity = entityOf(symbol);
    if (entity && (procedure == nullptr ||
                   (placements_.count(symbol) != 0 && (entity->isInitialised || entity->escapes))))
      find(symbol);
  }
}

void Variables::addBlock(const Scope &scope, std::size_t offset) {
  const Owner &outer = owners_.at(current_);
  owners_[&scope] = {outer.procedure, outer.declarations, outer.isRecursive, nullptr, offset};
}

void Variables::place(const SharedBlock &block) {
  std::optional<Entity> entity;
  if (!block.members.empty())
    entity = entityOf(block.members.front().member.symbol);
  if (!entity)
    return;
  for (const StorageAssociation::Position &item : block.members)
    if (const std::optional<Entity> other = entityOf(item.member.symbol)) {
      entity->isSaved |= other->isSaved;
      entity->isThreadPrivate |= other->isThreadPrivate;
    }
  ir::Storage &storage = block.commonName ? linker_.commonBlock(*block.commonName)
                                          : newStorage(*entity, block.bytes, true);
  storage.bytes = std::max(storage.bytes, block.bytes);
  if (entity->isThreadPrivate)
    linker_.markThreadPrivate(storage);
  for (const StorageAssociation::Position &item : block.members)
    placements_[item.member.symbol] = {&storage, item.offset, block.isExact};
}

const ir::Variable *Variables::find(const Symbol *symbol) {
  const std::optional<Entity> entity = entityOf(symbol);
  if (!entity || (entity->moduleSymbol.empty() && owners_.count(entity->owner) == 0))
    return nullptr;
  const auto known = variables_.find(entity->local);
  ir::Variable &variable = known != variables_.end() ? *known->second : declare(*entity);
  if (variable.unmodelled.empty())
    variable.unmodelled = entity->unmodelled;
  if (variable.storage->owner != procedure() && isLocal(*variable.storage))
    variable.storage->escapeToInternal();
  return &variable;
}

ir::Variable *Variables::exchange(const Entity &local, ir::Variable *variable) {
  ir::Variable *earlier = std::exchange(variables_.at(local.local), variable);
  if (variable == nullptr)
    declare(local);
  return earlier;
}

const ir::Variable *Variables::procedureAddress(const Symbol *symbol) {
  const std::optional<Callee> callee = calleeOf(symbol);
  const std::optional<Entity> pointer = entityOf(symbol);
  if (!callee || (!pointer && callee->dummy == nullptr))
    return nullptr;
  const bool isInModule = pointer && !pointer->moduleSymbol.empty();
  if (pointer &&
      (pointer->isOptional || pointer->isThreadPrivate ||
       (!isInModule && (owners_.count(pointer->owner) == 0 || owners_.at(pointer->owner).bornAt))))
    return nullptr;
  const ir::Variable *&known = procedureAddresses_[pointer ? pointer->local : callee->dummy];
  if (known != nullptr)
    return known;
  const std::string name = nameOf(symbol);
  // No copy of the procedure may take a pointer for a local of its own.
  const ir::Storage own{pointer ? StorageKind::Static : StorageKind::Dummy, name, 8, procedure()};
  ir::Variable &address = linker_.program().variables.emplace_back(ir::Variable{name, ir::Int64});
  address.storage = isInModule
                        ? &linker_.moduleStorage(pointer->moduleSymbol + "_target",
                                                 {StorageKind::Module, pointer->moduleSymbol, 8})
                        : &linker_.program().storages.emplace_back(own);
  address.origin = ir::Origin{"$loc({" + name + "})"};
  if (isInModule && pointer->isImportable) {
    address.origin->module = pointer->module;
    address.origin->imported = pointer->declaredName;
  }
  if (isInModule && pointer->module == module_)
    linker_.addModulePart(address, module_, name);
  return known = &address;
}

void Variables::escape(const Symbol *symbol) {
  const ir::Variable *variable = find(symbol);
  if (variable != nullptr && variable->storage->kind != StorageKind::Constant)
    variable->storage->escape();
}

ir::Variable &Variables::temporary(const std::string &name, ir::Type type, std::size_t bornAt) {
  ir::Program &program = linker_.program();
  ir::Storage &storage = program.storages.emplace_back(
      ir::Storage{StorageKind::Automatic, name, type.bytes, procedure()});
  ir::Variable &variable = program.variables.emplace_back(ir::Variable{name, type, {}, &storage});
  variable.bornAt = bornAt;
  return variable;
}

bool Variables::isStable(const ExprPtr &bound) const {
  bool stable = true;
  if (bound)
    ir::forEachExpr(bound, [&](const ExprPtr &part) {
      const auto *named = part->as<ir::Ref>();
      stable = stable && part->as<ir::OpaqueExpr>() == nullptr &&
               (named == nullptr || named->variable->storage->kind == StorageKind::Constant ||
                stable_.count(named->variable) != 0);
    });
  return stable;
}

bool Variables::hasStableStrides(const ir::Variable &array) const {
  return llvm::all_of(array.shape, [&](const ir::Dimension &dimension) {
    return isStable(dimension.lower) &&
           (&dimension == &array.shape.back() || isStable(dimension.upper));
  });
}

const std::vector<ir::Dimension> &Variables::boundsOnEntry(const ir::Variable &array) {
  const auto [entry, isNew] = boundsOnEntry_.try_emplace(&array, array.shape);
  if (!isNew || array.storage->owner == nullptr)
    return entry->second;
  auto &owner = const_cast<ir::Procedure &>(*array.storage->owner);
  for (const auto &[i, dimension] : llvm::enumerate(entry->second)) {
    const std::string arguments = "({" + array.name + "}, " + std::to_string(i + 1) + ", 8)";
    for (const auto &[what, bound] :
         {std::pair("lbound", &dimension.lower), std::pair("ubound", &dimension.upper)}) {
      if (isStable(*bound))
        continue;
      ir::Variable &copy = temporary(array.name + "_" + what + std::to_string(i + 1), ir::Int64, 0);
      copy.bornAt.reset();
      copy.storage->owner = &owner;
      copy.storage->escapes = owner.kind != ir::ProcedureKind::Internal && &owner != procedure();
      copy.origin = array.origin.value_or(ir::Origin());
      copy.origin->text = "$" + std::string(what) + arguments;
      // LBOUND and UBOUND do not give the bounds of an empty dimension.
      if (array.shape[i].upper)
        copy.origin->preconditions.push_back("$size" + arguments + " > 0");
      owner.body.insert(owner.body.begin(), {owner.location, ir::Assign{ir::ref(&copy), *bound}});
      *bound = ir::ref(&copy);
    }
  }
  return entry->second;
}

const parser::Expr *Variables::statementFunction(const Scope &scope,
                                                 const std::string &name) const {
  const auto owner = owners_.find(&scope);
  if (owner == owners_.end())
    return nullptr;
  const auto &bodies = owner->second.declarations.statementFunctions;
  const auto found = bodies.find(name);
  return found != bodies.end() ? found->second : nullptr;
}

ir::Variable &Variables::declare(const Entity &entity) {
  ir::Variable &variable = linker_.program().variables.emplace_back();
  variables_[entity.local] = &variable;
  if (const ir::Variable *original = linker_.moduleVariable(entity.moduleSymbol)) {
    variable = *original;
    variable.name = entity.name;
    describe_(entity, variable);
    return variable;
  }

  variable.name = entity.name;
  variable.type = entity.type;
  variable.unmodelled = entity.unmodelled;
  if (const auto placed = placements_.find(entity.declared); placed != placements_.end()) {
    variable.storage = placed->second.storage;
    variable.offset = placed->second.offset;
    if (!placed->second.isExact && variable.unmodelled.empty())
      variable.unmodelled = "a variable in a block of unknown layout";
  } else {
    const std::int64_t each = entity.isStructure ? entity.structureBytes : entity.type.bytes;
    const bool isSized = entity.isStructure && entity.descriptor == Entity::Descriptor::None;
    variable.storage = &newStorage(
        entity, std::max(elementCount(entity).value_or(0) * each, isSized ? entity.bytes : 0),
        false);
  }
  if (entity.escapes)
    variable.storage->escape();
  if (const auto owner = owners_.find(entity.owner); owner != owners_.end())
    variable.bornAt = owner->second.bornAt;
  addShape(entity, variable);
  if ((entity.isOptional || entity.isResult) && variable.unmodelled.empty() &&
      entity.descriptor == Entity::Descriptor::None && !hasStableStrides(variable))
    variable.unmodelled = "an array whose bounds may change";
  describe_(entity, variable);
  if (entity.isInitialised && entity.descriptor == Entity::Descriptor::None)
    addInitial(entity, variable);
  // The IR has neither a string's length nor the lower bounds of an assumed shape.
  const bool hidesSize =
      entity.descriptor != Entity::Descriptor::None || entity.type.kind == ir::TypeKind::Character;
  const auto isForeign = [&](const ir::Variable *size) {
    return size != nullptr && size->storage->owner != variable.storage->owner;
  };
  for (const Symbol *symbol : entity.sizedBy)
    if (!variable.unmodelled.empty() || (hidesSize && isForeign(find(symbol))))
      escape(symbol);
  if (!entity.moduleSymbol.empty() && entity.owner == current_)
    linker_.defineModuleVariable(entity.moduleSymbol, variable,
                                 placements_.count(entity.declared) != 0);
  return variable;
}

ir::Storage &Variables::newStorage(const Entity &entity, std::int64_t bytes, bool isEquivalence) {
  std::deque<ir::Storage> &storages = linker_.program().storages;
  if (entity.descriptor == Entity::Descriptor::Pointer && !entity.isDummy && !entity.isStructure)
    return storages.emplace_back(ir::Storage{StorageKind::Dummy, entity.name, 0, nullptr, true});
  if (!entity.bindingLabel.empty() && !entity.isStructure) {
    ir::Storage &shared =
        linker_.moduleStorage(entity.bindingLabel, {StorageKind::Module, entity.bindingLabel});
    shared.bytes = std::max(shared.bytes, bytes);
    return shared;
  }
  if (!entity.moduleSymbol.empty())
    return storages.emplace_back(
        ir::Storage{entity.isConstant ? StorageKind::Constant : StorageKind::Module,
                    entity.moduleSymbol, bytes});

  Owner &owner = owners_.at(entity.owner);
  if (entity.isResult && owner.results != nullptr) {
    owner.results->bytes = std::max(owner.results->bytes, bytes);
    return *owner.results;
  }
  // gfortran sizes up an EQUIVALENCE without regard to RECURSIVE.
  const bool isLarge = bytes > source_.stackVariableLimit && (isEquivalence || !owner.isRecursive);
  const bool isSizedOnEntry = !isEquivalence && llvm::any_of(entity.sizedBy, [](const Symbol *s) {
    const std::optional<Entity> size = entityOf(s);
    return !size || !size->isConstant;
  });
  const bool runsOnce = !owner.bornAt && (owner.procedure == nullptr ||
                                          owner.procedure->kind == ir::ProcedureKind::Main);
  StorageKind kind = StorageKind::Automatic;
  if (entity.isConstant)
    kind = StorageKind::Constant;
  else if (entity.isDummy && (!entity.isValue || !entity.obstacle.empty()))
    kind = StorageKind::Dummy;
  else if (!entity.isDummy && !entity.isResult && !isSizedOnEntry &&
           (entity.isSaved || isLarge || runsOnce))
    kind = StorageKind::Static;
  ir::Storage &storage =
      storages.emplace_back(ir::Storage{kind, entity.name, bytes, owner.procedure});
  storage.escapes = entity.descriptor == Entity::Descriptor::Pointer;
  if (entity.isResult)
    owner.results = &storage;
  return storage;
}

void Variables::addShape(const Entity &entity, ir::Variable &variable) {
  std::vector<Declarations::Bounds> written;
  if (const auto owner = owners_.find(entity.owner); owner != owners_.end()) {
    const auto &shapes = owner->second.declarations.shapes;
    if (const auto found = shapes.find(entity.declared); found != shapes.end())
      written = found->second;
  }
  written.resize(entity.shape.size());
  if (entity.descriptor != Entity::Descriptor::None) {
    const ExprPtr unknown = ir::make(ir::Int64, ir::OpaqueExpr{"a bound that is set at run time"});
    variable.shape.assign(entity.shape.size(), {unknown, unknown});
    return;
  }

  const auto bound = [&](std::optional<std::int64_t> constant, const parser::Expr *source) {
    if (constant)
      return boundLiteral(*constant);
    ExprPtr value = source != nullptr ? translate_(*source) : nullptr;
    if (value && !ir::hasCall(value))
      return value;
    if (variable.unmodelled.empty())
      variable.unmodelled = "an array whose bounds cannot be analysed";
    return ir::make(ir::Int64, ir::OpaqueExpr{"a bound that is set at run time"});
  };
  std::vector<ir::Dimension> shape;
  for (const auto &[bounds, source] : llvm::zip(entity.shape, written))
    shape.push_back({bound(bounds.lower, source.lower),
                     bounds.isAssumedSize ? nullptr : bound(bounds.upper, source.upper)});
  variable.shape = std::move(shape);
}

void Variables::addInitial(const Entity &entity, ir::Variable &variable) {
  std::vector<ExprPtr> values = initialValues(entity, variable);
  if (!entity.moduleSymbol.empty() || !entity.isConstant)
    for (ExprPtr &value : values)
      value = withoutNames(value);
  const auto count = elementCount(entity);
  const auto hasType = [&](const ExprPtr &value) { return value && value->type == entity.type; };
  if (count && static_cast<std::int64_t>(values.size()) == *count &&
      llvm::all_of(values, hasType)) {
    variable.initial = std::move(values);
    return;
  }
  variable.initialUnknown = true;
  if (entity.isConstant && variable.unmodelled.empty())
    variable.unmodelled = "a constant whose exact value is not known";
}

/// Real values come from the source where they can, so that gfortran folds them as it did before.
std::vector<ExprPtr> Variables::initialValues(const Entity &entity, const ir::Variable &variable) {
  std::vector<ExprPtr> folded = foldedValuesOf(entity);
  const auto owner = owners_.find(entity.owner);
  if (!isFloating(entity.type) || owner == owners_.end())
    return folded;
  const Declarations &declarations = owner->second.declarations;
  if (const auto data = declarations.dataValues.find(entity.declared);
      !entity.isConstant && data != declarations.dataValues.end())
    return foldsExactly(data->second) ? folded : std::vector<ExprPtr>();
  const auto found = declarations.initializers.find(entity.declared);
  if (found == declarations.initializers.end())
    return folded;

  const Declarations::Initializer &initializer = found->second;
  std::vector<const parser::Expr *> sources = initializer.elements;
  if (sources.empty())
    sources.assign(variable.isArray() ? folded.size() : 1, initializer.whole);
  std::vector<ExprPtr> values;
  for (const parser::Expr *source : sources) {
    const ExprPtr value = translate_(*source);
    if (!value || !isPrintable(value))
      break;
    values.push_back(ir::convert(value, entity.type));
  }
  if (values.size() == sources.size())
    return values;
  const bool mayRound = initializer.text.find("**") != std::string_view::npos ||
                        (entity.type.kind == TypeKind::Complex &&
                         initializer.text.find_first_of("*/") != std::string_view::npos);
  return !mayRound && foldsExactly(survey(*initializer.whole).named) ? folded
                                                                     : std::vector<ExprPtr>();
}

bool Variables::foldsExactly(const std::vector<const Symbol *> &named) {
  return llvm::all_of(named, [&](const Symbol *symbol) {
    if (const std::optional<Callee> callee = calleeOf(symbol))
      return frontend::foldsExactly(callee->name);
    const std::optional<Entity> entity = entityOf(symbol);
    const ir::Variable *constant = entity && entity->isConstant ? find(symbol) : nullptr;
    return constant == nullptr || isExact(ir::ref(constant));
  });
}

} // namespace quern::frontend
