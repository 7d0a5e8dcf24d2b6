#include "frontend/fortran/symbols.h"

#include "frontend/fortran/intrinsics.h"
#include "frontend/fortran/typed.h"

#include <flang/Evaluate/tools.h>
#include <flang/Semantics/scope.h>
#include <flang/Semantics/tools.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace quern::frontend {
namespace {

namespace evaluate = Fortran::evaluate;
namespace semantics = Fortran::semantics;
using semantics::Attr;
using Flag = Symbol::Flag;
using Values = std::vector<ir::ExprPtr>;

// Names.

bool isInIntrinsicModule(const Symbol &symbol) {
  return symbol.owner().kind() == Scope::Kind::Module &&
         symbol.owner().parent().IsIntrinsicModules();
}

/// gfortran's name for a module's entity. A separate procedure belongs to the ancestor module.
std::string moduleSymbolOf(const Symbol &symbol, bool isSeparate) {
  const Symbol &module = *symbol.owner().symbol();
  std::string prefix = module.name().ToString();
  if (const Scope *ancestor = module.get<semantics::ModuleDetails>().ancestor())
    prefix = ancestor->symbol()->name().ToString() + (isSeparate ? "" : "." + prefix);
  return "__" + prefix + "_MOD_" + symbol.name().ToString();
}

ir::ProcedureKind procedureKindOf(const Symbol &symbol) {
  const auto *details = symbol.detailsIf<semantics::SubprogramDetails>();
  if (details == nullptr || symbol.owner().IsTopLevel() ||
      (details->isInterface() && !symbol.attrs().test(Attr::MODULE)))
    return ir::ProcedureKind::External;
  return symbol.owner().kind() == Scope::Kind::Module ? ir::ProcedureKind::Module
                                                      : ir::ProcedureKind::Internal;
}

std::string linkerSymbolOf(const Symbol &symbol) {
  const ir::ProcedureKind kind = procedureKindOf(symbol);
  if (kind == ir::ProcedureKind::Internal)
    return {};
  if (const std::string *label = symbol.GetBindName(); label != nullptr && !label->empty())
    return *label;
  if (kind == ir::ProcedureKind::External)
    return symbol.name().ToString() + "_";
  const auto &details = symbol.get<semantics::SubprogramDetails>();
  return moduleSymbolOf(symbol,
                        symbol.attrs().test(Attr::MODULE) || details.moduleInterface() != nullptr);
}

// Variables.

/// Why an object is more than values at an address, as a noun phrase.
std::string descriptorOf(const Symbol &symbol) {
  const semantics::Attrs attrs = symbol.attrs();
  const auto *object = symbol.detailsIf<semantics::ObjectEntityDetails>();
  if (attrs.test(Attr::POINTER))
    return "a pointer";
  if (attrs.test(Attr::ALLOCATABLE))
    return "an allocatable variable";
  if (attrs.test(Attr::OPTIONAL))
    return "an optional argument";
  if (attrs.test(Attr::VALUE))
    return "a VALUE argument";
  if (object != nullptr && (object->IsAssumedShape() || object->IsAssumedRank()))
    return "an assumed-shape array";
  if (object != nullptr && object->IsCoarray())
    return "a coarray";
  if (symbol.GetType() != nullptr && symbol.GetType()->IsPolymorphic())
    return "a polymorphic variable";
  return {};
}

const Symbol *commonBlockOf(const Symbol &symbol) {
  const auto *object = symbol.detailsIf<semantics::ObjectEntityDetails>();
  return object != nullptr ? object->commonBlock() : nullptr;
}

bool isBindC(const Symbol &symbol) {
  const Symbol *block = commonBlockOf(symbol);
  return symbol.attrs().test(Attr::BIND_C) ||
         (block != nullptr && block->attrs().test(Attr::BIND_C));
}

bool isThreadPrivate(const Symbol &symbol) {
  const Symbol *block = commonBlockOf(symbol);
  return symbol.test(Flag::OmpThreadprivate) ||
         (block != nullptr && block->test(Flag::OmpThreadprivate));
}

const semantics::DerivedTypeSpec *structureOf(const Symbol &symbol) {
  const semantics::DeclTypeSpec *declared = symbol.GetType();
  const semantics::DerivedTypeSpec *derived = declared != nullptr ? declared->AsDerived() : nullptr;
  return derived != nullptr && derived->scope() != nullptr && derived->parameters().empty()
             ? derived
             : nullptr;
}

/// Whether all that a structure holds lies inside it.
bool isSelfContained(const Scope &type) {
  return llvm::all_of(type, [](const auto &entry) {
    const Symbol &component = *entry.second;
    if (component.attrs().HasAny({Attr::POINTER, Attr::ALLOCATABLE}))
      return false;
    const semantics::DerivedTypeSpec *inner =
        component.has<semantics::ObjectEntityDetails>() ? structureOf(component) : nullptr;
    return inner == nullptr || isSelfContained(*inner->scope());
  });
}

/// Whether a function's result is an array of numbers or a structure, of a size known on entry.
bool isPassedResult(const Symbol &symbol) {
  if (!symbol.IsFuncResult() || !symbol.has<semantics::ObjectEntityDetails>() ||
      !descriptorOf(symbol).empty())
    return false;
  if (const semantics::DerivedTypeSpec *structure = structureOf(symbol))
    return symbol.Rank() == 0 && isSelfContained(*structure->scope());
  const ir::TypeKind kind = typeOf(evaluate::DynamicType::From(symbol)).kind;
  return symbol.Rank() > 0 && kind != ir::TypeKind::Other && kind != ir::TypeKind::Character;
}

bool isAlias(const Symbol &symbol) {
  return symbol.has<semantics::AssocEntityDetails>() && symbol.Rank() == 0 &&
         structureOf(symbol) != nullptr;
}

/// Whether the IR has a form for the descriptor of an object, or for its way of being passed.
bool isDescribable(const Symbol &symbol, ir::Type type) {
  const auto *object = symbol.detailsIf<semantics::ObjectEntityDetails>();
  if (symbol.has<semantics::AssocEntityDetails>())
    return structureOf(symbol) != nullptr;
  if (object == nullptr || object->IsCoarray() || object->IsAssumedRank())
    return false;
  const bool isNumber = type.kind != ir::TypeKind::Other && type.kind != ir::TypeKind::Character;
  if (symbol.attrs().test(Attr::VALUE))
    return isNumber && symbol.Rank() == 0 && !symbol.attrs().test(Attr::OPTIONAL);
  const bool isStringArray = type.kind == ir::TypeKind::Character && type.bytes > 0 &&
                             symbol.Rank() > 0 && symbol.attrs().test(Attr::ALLOCATABLE);
  return isNumber || isStringArray || structureOf(symbol) != nullptr;
}

/// `used` is the name in one scope, which may add attributes of its own.
std::string obstacleOf(const Symbol &used, ir::Type type) {
  const Symbol &symbol = used.GetUltimate();
  if (std::string descriptor = descriptorOf(symbol);
      !descriptor.empty() && !isDescribable(symbol, type))
    return descriptor;
  if ((used.attrs() | symbol.attrs()).test(Attr::VOLATILE))
    return "a volatile variable";
  if ((used.attrs() | symbol.attrs()).test(Attr::ASYNCHRONOUS))
    return "an asynchronous variable";
  if (isThreadPrivate(symbol))
    return "a THREADPRIVATE variable";
  if (symbol.test(Flag::CrayPointee))
    return "a Cray pointee";
  if (isBindC(symbol) && (commonBlockOf(symbol) != nullptr || type.kind == ir::TypeKind::Other))
    return "a BIND(C) structure or COMMON block";
  const semantics::DeclTypeSpec *declared = symbol.GetType();
  if (type.kind == ir::TypeKind::Other && structureOf(symbol) == nullptr)
    return "a variable of a rare kind";
  if (type.kind == ir::TypeKind::Character && type.bytes == 0 &&
      !(semantics::IsDummy(symbol) && declared->characterTypeSpec().length().isAssumed()))
    return "a string of variable length";
  if (isInIntrinsicModule(symbol) && !isPortableConstant(symbol.name().ToString()))
    return "a constant that depends on the compiler";
  return {};
}

void addBounds(const semantics::ObjectEntityDetails &object, Entity &entity) {
  const auto valueOf = [&](const semantics::Bound &bound) -> std::optional<std::int64_t> {
    if (!bound.isExplicit() || !bound.GetExplicit())
      return std::nullopt;
    const auto value = evaluate::ToInt64(*bound.GetExplicit());
    if (!value)
      llvm::append_range(entity.sizedBy, symbolsIn(*bound.GetExplicit()));
    return value;
  };
  for (const semantics::ShapeSpec &dimension : object.shape())
    entity.shape.push_back(
        {valueOf(dimension.lbound()), valueOf(dimension.ubound()), dimension.ubound().isStar()});
  if (object.IsAssumedShape())
    for (const auto &[bounds, dimension] : llvm::zip(entity.shape, object.shape()))
      if (!dimension.lbound().isExplicit())
        bounds.lower = 1;
  const semantics::DeclTypeSpec *type = object.type();
  if (type != nullptr && type->category() == semantics::DeclTypeSpec::Character)
    if (const auto &length = type->characterTypeSpec().length().GetExplicit())
      llvm::append_range(entity.sizedBy, symbolsIn(*length));
}

void addAttributes(const Symbol &declared, Entity &entity) {
  const semantics::Attrs attrs = declared.attrs();
  const auto *object = declared.detailsIf<semantics::ObjectEntityDetails>();
  if (attrs.test(Attr::POINTER))
    entity.descriptor = Entity::Descriptor::Pointer;
  else if (attrs.test(Attr::ALLOCATABLE))
    entity.descriptor = Entity::Descriptor::Allocatable;
  else if (object != nullptr && object->IsAssumedShape())
    entity.descriptor = Entity::Descriptor::AssumedShape;
  entity.isOptional = attrs.test(Attr::OPTIONAL);
  entity.isValue = attrs.test(Attr::VALUE);
  entity.isTarget = attrs.test(Attr::TARGET);
  entity.isIntentIn = attrs.test(Attr::INTENT_IN);
  entity.isParent = declared.test(Flag::ParentComp);
  entity.isPolymorphic = semantics::IsPolymorphic(declared);
  entity.bytes = static_cast<std::int64_t>(declared.size());
  entity.isAlias = isAlias(declared);
  if (const auto *structure =
          object != nullptr || entity.isAlias ? structureOf(declared) : nullptr) {
    entity.isStructure = true;
    entity.bindsAssignment = llvm::any_of(*structure->scope(), [](const auto &entry) {
      const auto *generic = entry.second->template detailsIf<semantics::GenericDetails>();
      return generic != nullptr && generic->kind().IsAssignment();
    });
    if (isSelfContained(*structure->scope()))
      entity.structureBytes = static_cast<std::int64_t>(structure->scope()->size());
  }

  entity.qualifiedName = entity.declaredName = nameOf(&declared);
  if (entity.owner->IsDerivedType() && entity.owner->symbol() != nullptr)
    entity.qualifiedName = nameOf(entity.owner->symbol()) + "." + entity.declaredName;
  if (const Symbol *type = entity.owner->IsDerivedType() ? entity.owner->symbol() : nullptr;
      type != nullptr && type->owner().IsModule() && !type->attrs().test(Attr::PRIVATE))
    entity.publicType = nameOf(type);
  const Scope *module = semantics::FindModuleContaining(*entity.owner);
  if (module != nullptr)
    entity.module = nameOf(module->symbol());
  entity.isImportable = !attrs.test(Attr::PRIVATE) && !entity.owner->IsSubmodule();
}

/// Whether entering its scope gives the variable a default value, or deallocates it.
bool isSetUpOnEntry(const Symbol &symbol) {
  const bool isDummy = semantics::IsDummy(symbol);
  if (symbol.attrs().HasAny({Attr::POINTER, Attr::PARAMETER}) || semantics::IsSaved(symbol) ||
      (isDummy && !symbol.attrs().test(Attr::INTENT_OUT)))
    return false;
  if (symbol.attrs().test(Attr::ALLOCATABLE))
    return isDummy;
  const semantics::DerivedTypeSpec *structure = structureOf(symbol);
  return structure != nullptr && ((isDummy && semantics::IsPolymorphic(symbol)) ||
                                  structure->HasDefaultInitialization(!isDummy));
}

// Procedures.

/// Why a procedure with this interface is not called by passing addresses, as a noun phrase.
std::string obstacleOf(const semantics::SubprogramDetails &interface, bool isBindC) {
  for (const Symbol *dummy : interface.dummyArgs()) {
    if (dummy == nullptr)
      continue;
    if (semantics::IsProcedure(*dummy) && !descriptorOf(*dummy).empty())
      return "a procedure argument that is optional or a pointer";
    const std::optional<Entity> entity = entityOf(dummy);
    if (std::string descriptor = descriptorOf(*dummy);
        !descriptor.empty() &&
        (!entity || (isBindC && !entity->isValue) || !entity->obstacle.empty() ||
         (entity->isPolymorphic && !entity->shape.empty())))
      return descriptor;
  }
  if (!interface.isFunction())
    return {};
  const Symbol &result = interface.result();
  if (!isBindC && isPassedResult(result))
    return {};
  const ir::TypeKind kind = typeOf(evaluate::DynamicType::From(result)).kind;
  if (result.Rank() > 0 || !descriptorOf(result).empty() || kind == ir::TypeKind::Character ||
      kind == ir::TypeKind::Other)
    return "a result that is not a number";
  return {};
}

std::string bindingKey(const Symbol &type, const Symbol &binding) {
  return nameOf(&type) + "%" + nameOf(&binding);
}

/// All the procedures that a binding may lead to have the same interface.
std::optional<Callee> calleeOfBinding(const Symbol &binding) {
  const Symbol &procedure = binding.get<semantics::ProcBindingDetails>().symbol();
  const Symbol *type = binding.owner().GetSymbol();
  std::optional<Callee> callee = calleeOf(&procedure);
  if (!callee || callee->kind != Callee::Kind::Direct || type == nullptr)
    return Callee{Callee::Kind::Indirect, nameOf(&binding)};
  callee->name = nameOf(&binding);
  callee->symbol = bindingKey(*type, binding);
  callee->scope = nullptr;
  return callee;
}

Callee::Kind kindOfCallee(const Symbol &symbol) {
  const std::string name = symbol.name().ToString();
  if (symbol.test(Flag::StmtFunction))
    return Callee::Kind::StatementFunction;
  if (symbol.attrs().test(Attr::INTRINSIC))
    return isPureIntrinsic(name) ? Callee::Kind::PureIntrinsic : Callee::Kind::OtherIntrinsic;
  if (semantics::IsDummy(symbol) || symbol.attrs().test(Attr::POINTER))
    return Callee::Kind::Indirect;
  // Flang resolves an undeclared name to a procedure of the same file. gfortran does not.
  const bool isDeclared =
      !symbol.owner().IsGlobal() &&
      (symbol.HasExplicitInterface() ||
       (symbol.attrs().test(Attr::EXTERNAL) && !symbol.implicitAttrs().test(Attr::EXTERNAL)));
  if (isInIntrinsicModule(symbol) ||
      (!isDeclared && isGnuIntrinsic(name, symbol.test(Flag::Subroutine))))
    return Callee::Kind::OtherIntrinsic;
  return Callee::Kind::Direct;
}

// Scopes.

StorageAssociation::Member memberOf(const Symbol &symbol) {
  const ir::Type type = typeOf(evaluate::DynamicType::From(symbol));
  StorageAssociation::Member member{&symbol, static_cast<std::int64_t>(symbol.size())};
  if (type.kind == ir::TypeKind::Character)
    member.alignment = 1;
  else if (type.kind != ir::TypeKind::Other)
    member.alignment = type.kind == ir::TypeKind::Complex ? type.bytes / 2 : type.bytes;
  if (!descriptorOf(symbol).empty())
    member.alignment = 0;
  return member;
}

std::int64_t offsetOf(const semantics::EquivalenceObject &object) {
  const Entity entity = entityOf(&object.symbol).value_or(Entity());
  std::int64_t offset = object.substringStart.value_or(1) - 1;
  std::int64_t stride = entity.type.bytes;
  for (const auto &[subscript, bounds] : llvm::zip(object.subscripts, entity.shape)) {
    offset += (subscript - bounds.lower.value_or(1)) * stride;
    stride *= bounds.upper.value_or(1) - bounds.lower.value_or(1) + 1;
  }
  return offset;
}

StorageAssociation associationOf(const Scope &scope) {
  StorageAssociation association;
  for (const auto &[name, block] : scope.commonBlocks())
    for (const auto &object : block->get<semantics::CommonBlockDetails>().objects())
      association.commonBlocks[name.ToString()].push_back(memberOf(*object));
  for (const semantics::EquivalenceSet &set : scope.equivalenceSets()) {
    auto &equivalence = association.equivalences.emplace_back();
    for (const semantics::EquivalenceObject &object : set)
      if (!object.symbol.test(Flag::CompilerCreated))
        equivalence.push_back({memberOf(object.symbol), offsetOf(object)});
  }
  return association;
}

void addOverrides(const Symbol &binding, const Symbol &procedure, ScopeFacts &facts) {
  if (binding.attrs().test(Attr::DEFERRED))
    return;
  for (const Symbol *type = binding.owner().GetSymbol(); type != nullptr;) {
    facts.overrides.emplace_back(bindingKey(*type, binding), &procedure);
    const semantics::DerivedTypeSpec *parent = type->GetParentTypeSpec();
    type = parent != nullptr ? &parent->typeSymbol() : nullptr;
  }
}

void addBoundProcedures(const Scope &scope, ScopeFacts &facts) {
  std::vector<const Symbol *> &procedures = facts.boundProcedures;
  for (const auto &[name, symbol] : scope) {
    if (const auto *binding = symbol->detailsIf<semantics::ProcBindingDetails>()) {
      procedures.push_back(&binding->symbol());
      addOverrides(*symbol, binding->symbol(), facts);
    } else if (const auto *type = symbol->detailsIf<semantics::DerivedTypeDetails>()) {
      for (const auto &[finalName, procedure] : type->finals())
        procedures.push_back(&*procedure);
    } else if (const auto *generic = symbol->detailsIf<semantics::GenericDetails>()) {
      if (!generic->kind().IsName())
        llvm::append_range(procedures, membersOf(&*symbol));
    }
  }
  for (const Scope &child : scope.children())
    if (child.kind() != Scope::Kind::Subprogram)
      addBoundProcedures(child, facts);
}

void addInterface(const Symbol &symbol, ScopeFacts &facts) {
  const auto &details = symbol.get<semantics::SubprogramDetails>();
  facts.kind = procedureKindOf(symbol);
  facts.symbol = linkerSymbolOf(symbol);
  facts.isRecursive = symbol.attrs().test(Attr::RECURSIVE);
  facts.isBindC = symbol.attrs().test(Attr::BIND_C);
  facts.unmodelled = obstacleOf(details, facts.isBindC);
  if (symbol.attrs().test(Attr::ELEMENTAL))
    facts.frozen = "an ELEMENTAL procedure";
  else if (semantics::IsPureProcedure(symbol))
    facts.frozen = "a PURE procedure";
  facts.dummies.assign(details.dummyArgs().begin(), details.dummyArgs().end());
  if (details.isFunction() && isPassedResult(details.result()))
    facts.dummies.push_back(&details.result());
  else if (details.isFunction())
    facts.result = &details.result();
}

} // namespace

std::optional<Entity> entityOf(const Symbol *symbol) {
  if (symbol == nullptr)
    return std::nullopt;
  const Symbol &declared = symbol->GetUltimate();
  const auto *object = declared.detailsIf<semantics::ObjectEntityDetails>();
  if (object == nullptr && !declared.has<semantics::EntityDetails>() &&
      !semantics::IsProcedurePointer(declared) && !isAlias(declared))
    return std::nullopt;

  Entity entity;
  entity.used = entity.local = symbol;
  while (const auto *host = entity.local->detailsIf<semantics::HostAssocDetails>())
    entity.local = &host->symbol();
  entity.declared = &declared;
  entity.owner = &declared.owner();
  entity.name = symbol->name().ToString();
  if (entity.owner->kind() == Scope::Kind::Module)
    entity.moduleSymbol = moduleSymbolOf(declared, false);
  if (const std::string *label = declared.GetBindName(); label != nullptr && object != nullptr)
    entity.bindingLabel = *label;
  entity.type = typeOf(evaluate::DynamicType::From(declared));
  entity.isConstant = declared.attrs().test(Attr::PARAMETER);
  if (entity.isConstant && entity.type == ir::Type{ir::TypeKind::Character, 0})
    if (const Values values = foldedValuesOf(entity); !values.empty())
      entity.type = values.front()->type;
  entity.isDummy = (semantics::IsDummy(declared) && !isAlias(declared)) || isPassedResult(declared);
  entity.isResult = declared.IsFuncResult();
  entity.isInitialised = declared.test(Flag::InDataStmt) || (object != nullptr && object->init());
  entity.isSaved =
      entity.isInitialised || declared.attrs().test(Attr::SAVE) || entity.owner->hasSAVE();
  entity.escapes = declared.attrs().test(Attr::TARGET) || declared.test(Flag::InNamelist) ||
                   declared.test(Flag::CrayPointer) || isBindC(declared);
  entity.isThreadPrivate = isThreadPrivate(declared);
  addAttributes(declared, entity);
  entity.unmodelled = entity.obstacle = obstacleOf(*symbol, entity.type);
  if (entity.isStructure && entity.obstacle.empty())
    entity.unmodelled = "a variable of derived type";
  if (object != nullptr)
    addBounds(*object, entity);
  return entity;
}

std::string nameOf(const Symbol *symbol) { return symbol->name().ToString(); }

std::vector<const Symbol *> componentsOf(const Entity &structure) {
  const semantics::DerivedTypeSpec &type = *structureOf(*structure.declared);
  std::vector<const Symbol *> components;
  for (const auto &name : type.typeSymbol().get<semantics::DerivedTypeDetails>().componentNames())
    if (const auto found = type.scope()->find(name); found != type.scope()->end())
      components.push_back(&*found->second);
  return components;
}

bool hidesName(const Symbol *symbol) {
  for (const Scope *scope = &symbol->owner().parent(); !scope->IsTopLevel();
       scope = &scope->parent())
    if (scope->find(symbol->name()) != scope->end())
      return true;
  return false;
}

Values foldedValuesOf(const Entity &entity) {
  const auto *object = entity.declared->detailsIf<semantics::ObjectEntityDetails>();
  return object != nullptr && object->init() ? valuesOf(*object->init()) : Values();
}

Values foldedValuesAlong(const std::vector<const Symbol *> &names) {
  for (const auto [position, name] : llvm::enumerate(names)) {
    const auto *object = name->GetUltimate().detailsIf<semantics::ObjectEntityDetails>();
    if (object != nullptr && object->init())
      return valuesOf(*object->init(), llvm::ArrayRef(names).drop_front(position + 1));
  }
  return {};
}

const Symbol *aliasIn(const Scope &scope) {
  for (const auto &[name, symbol] : scope)
    if (symbol->has<semantics::AssocEntityDetails>())
      return &*symbol;
  return nullptr;
}

std::vector<const Symbol *> membersOf(const Symbol *symbol) {
  std::vector<const Symbol *> members;
  const auto add = [&](const semantics::SymbolVector &symbols) {
    for (const Symbol &member : symbols)
      members.push_back(&member);
  };
  if (const auto *group = symbol->GetUltimate().detailsIf<semantics::NamelistDetails>())
    add(group->objects());
  if (const auto *generic = symbol->GetUltimate().detailsIf<semantics::GenericDetails>())
    add(generic->specificProcs());
  if (const auto *block = symbol->GetUltimate().detailsIf<semantics::CommonBlockDetails>())
    for (const auto &object : block->objects())
      members.push_back(&*object);
  return members;
}

std::optional<Callee> calleeOf(const Symbol *symbol) {
  if (symbol == nullptr)
    return std::nullopt;
  const Symbol &declared = symbol->GetUltimate();
  const auto *interface = declared.detailsIf<semantics::SubprogramDetails>();
  const auto *entity = declared.detailsIf<semantics::ProcEntityDetails>();
  if (declared.has<semantics::ProcBindingDetails>())
    return calleeOfBinding(declared);
  if (interface == nullptr && entity == nullptr && !declared.attrs().test(Attr::INTRINSIC))
    return std::nullopt;

  Callee callee{kindOfCallee(declared), declared.name().ToString()};
  if (callee.kind == Callee::Kind::StatementFunction && interface != nullptr) {
    callee.scope = &declared.owner();
    callee.dummies.assign(interface->dummyArgs().begin(), interface->dummyArgs().end());
  } else if (callee.kind != Callee::Kind::PureIntrinsic &&
             callee.kind != Callee::Kind::StatementFunction &&
             !declared.has<semantics::ProcBindingDetails>()) {
    if (callee.kind != Callee::Kind::Indirect) {
      callee.symbol = linkerSymbolOf(declared);
      callee.scope = callee.symbol.empty() ? declared.scope() : nullptr;
      callee.isPrivate = procedureKindOf(declared) == ir::ProcedureKind::Module &&
                         (declared.attrs().test(Attr::PRIVATE) || declared.owner().IsSubmodule());
    } else if (descriptorOf(declared).empty()) {
      callee.dummy = &declared;
    }
    callee.isElemental = semantics::IsElementalProcedure(declared);
    if (entity != nullptr && entity->procInterface() != nullptr)
      interface = entity->procInterface()->GetUltimate().detailsIf<semantics::SubprogramDetails>();
    callee.isPure = semantics::IsPureProcedure(declared);
    if (interface != nullptr) {
      callee.obstacle = obstacleOf(*interface, declared.attrs().test(Attr::BIND_C));
      if (interface->isFunction() && isPassedResult(interface->result()))
        callee.result = &interface->result();
      callee.dummies.assign(interface->dummyArgs().begin(), interface->dummyArgs().end());
      llvm::erase(callee.dummies, nullptr);
    }
  }
  return callee;
}

std::optional<std::string> passedObjectOf(const Symbol *binding) {
  if (binding == nullptr || binding->attrs().test(Attr::NOPASS))
    return std::nullopt;
  const semantics::WithPassArg *details = binding->detailsIf<semantics::ProcBindingDetails>();
  if (details == nullptr)
    details = binding->detailsIf<semantics::ProcEntityDetails>();
  if (details == nullptr)
    return std::nullopt;
  return details->passName() ? details->passName()->ToString() : std::string();
}

ScopeFacts factsOf(const Scope &scope) {
  ScopeFacts facts;
  if (const auto name = scope.GetName())
    facts.name = llvm::StringRef(name->begin(), name->size()).lower();
  if (scope.kind() == Scope::Kind::MainProgram) {
    facts.kind = ir::ProcedureKind::Main;
    facts.symbol = "MAIN__";
    if (facts.name.empty())
      facts.name = "main";
  } else if (scope.kind() == Scope::Kind::Subprogram) {
    addInterface(*scope.symbol(), facts);
  }
  for (const auto &[name, symbol] : scope.parent()) {
    const auto *details = symbol->detailsIf<semantics::SubprogramDetails>();
    if (details != nullptr && details->entryScope() == &scope)
      facts.entries.push_back(linkerSymbolOf(*symbol));
  }
  for (const auto &[name, symbol] : scope) {
    if (!symbol->has<semantics::HostAssocDetails>())
      facts.names.insert(name.ToString());
    facts.usesModules |= symbol->has<semantics::UseDetails>();
    if (!symbol->has<semantics::ObjectEntityDetails>() && !semantics::IsProcedurePointer(*symbol))
      continue;
    if (&symbol->GetUltimate() == &*symbol && !symbol->test(Flag::CompilerCreated))
      facts.entities.push_back(&*symbol);
    if (isSetUpOnEntry(*symbol))
      facts.setUpOnEntry.push_back(&*symbol);
    if (semantics::IsFinalizable(*symbol) != nullptr &&
        (!semantics::IsDummy(*symbol) || symbol->attrs().test(Attr::INTENT_OUT)))
      facts.unmodelled = "a variable with a final procedure";
  }
  facts.association = associationOf(scope);
  addBoundProcedures(scope, facts);
  return facts;
}

} // namespace quern::frontend
