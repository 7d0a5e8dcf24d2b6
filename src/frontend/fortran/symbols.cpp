#include "frontend/fortran/symbols.h"

#include "frontend/fortran/intrinsics.h"
#include "ir/build.h"

#include <flang/Evaluate/fold.h>
#include <flang/Evaluate/tools.h>
#include <flang/Parser/parse-tree.h>
#include <flang/Semantics/scope.h>
#include <flang/Semantics/tools.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/bit.h>

#include <charconv>
#include <cmath>

namespace quern::frontend {
namespace {

namespace evaluate = Fortran::evaluate;
namespace semantics = Fortran::semantics;
using Fortran::common::TypeCategory;
using semantics::Attr;
using semantics::SomeExpr;
using Flag = Symbol::Flag;
using Values = std::vector<ir::ExprPtr>;

constexpr std::size_t MaxValues = 4096;

// Types and values.

ir::Type typeOf(const std::optional<evaluate::DynamicType> &type) {
  if (!type || type->category() == TypeCategory::Derived || type->IsTypelessIntrinsicArgument())
    return {};
  const std::int64_t kind = type->kind();
  const bool isIeee = kind == 4 || kind == 8 || kind == 16;
  if (type->category() == TypeCategory::Integer && kind <= 8)
    return {ir::TypeKind::Integer, kind};
  if (type->category() == TypeCategory::Logical)
    return {ir::TypeKind::Logical, kind};
  if (type->category() == TypeCategory::Real && isIeee)
    return {ir::TypeKind::Real, kind};
  if (type->category() == TypeCategory::Complex && isIeee)
    return {ir::TypeKind::Complex, 2 * kind};
  if (type->category() == TypeCategory::Character && kind == 1)
    return {ir::TypeKind::Character, type->knownLength().value_or(0)};
  return {};
}

/// The shortest digits that round to the value.
template <typename Host> ir::ExprPtr realLiteral(Host value) {
  if (value != 0 && !std::isnormal(value))
    return nullptr;
  std::array<char, 32> buffer{};
  char *end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), std::abs(value)).ptr;
  std::string digits(buffer.data(), end);
  if (digits.find_first_of(".e") == std::string::npos)
    digits += ".0";
  const ir::ExprPtr magnitude =
      ir::make({ir::TypeKind::Real, sizeof(Host)}, ir::RealLiteral{digits});
  return std::signbit(value) ? ir::unary(ir::UnaryOp::Negate, magnitude) : magnitude;
}

template <TypeCategory Category, int Kind, typename Scalar>
ir::ExprPtr literalOf(const Scalar &value) {
  if constexpr (Category == TypeCategory::Integer) {
    return ir::integer(value.ToInt64(), {ir::TypeKind::Integer, Kind});
  } else if constexpr (Category == TypeCategory::Logical) {
    return ir::integer(value.IsTrue() ? 1 : 0, {ir::TypeKind::Logical, Kind});
  } else if constexpr (Category == TypeCategory::Complex) {
    const ir::ExprPtr real = literalOf<TypeCategory::Real, Kind>(value.REAL());
    const ir::ExprPtr imaginary = literalOf<TypeCategory::Real, Kind>(value.AIMAG());
    if (!real || !imaginary)
      return nullptr;
    return ir::make({ir::TypeKind::Complex, std::int64_t{2} * Kind},
                    ir::Binary{ir::BinaryOp::MakeComplex, real, imaginary});
  } else if constexpr (Kind == 4) {
    const auto bits = static_cast<std::uint32_t>(value.RawBits().ToUInt64());
    return realLiteral(llvm::bit_cast<float>(bits));
  } else {
    return realLiteral(llvm::bit_cast<double>(value.RawBits().ToUInt64()));
  }
}

template <TypeCategory Category, int Kind> const auto *constantIn(const SomeExpr &expr) {
  using Type = evaluate::Type<Category, Kind>;
  const auto *anyKind = std::get_if<evaluate::Expr<evaluate::SomeKind<Category>>>(&expr.u);
  const auto *typed = anyKind != nullptr ? std::get_if<evaluate::Expr<Type>>(&anyKind->u) : nullptr;
  return typed != nullptr ? std::get_if<evaluate::Constant<Type>>(&typed->u) : nullptr;
}

template <TypeCategory Category, int Kind, int... Others>
void addValues(const SomeExpr &expr, Values &values) {
  const auto *constant = constantIn<Category, Kind>(expr);
  if (constant != nullptr && constant->size() <= MaxValues)
    for (const auto &value : constant->values())
      values.push_back(literalOf<Category, Kind>(value));
  if constexpr (sizeof...(Others) > 0)
    addValues<Category, Others...>(expr, values);
}

void addStrings(const SomeExpr &expr, Values &values) {
  const auto *constant = constantIn<TypeCategory::Character, 1>(expr);
  if (constant == nullptr || constant->size() > MaxValues || constant->wasHollerith() ||
      !llvm::all_of(constant->values(), [](char c) { return llvm::isPrint(c) && c != '\\'; }))
    return;
  const std::int64_t length = constant->LEN();
  for (std::size_t i = 0; i < constant->size(); ++i)
    values.push_back(ir::make({ir::TypeKind::Character, length},
                              ir::StringLiteral{constant->values().substr(i * length, length)}));
}

Values valuesOf(const SomeExpr &expr) {
  Values values;
  addValues<TypeCategory::Integer, 1, 2, 4, 8>(expr, values);
  addValues<TypeCategory::Logical, 1, 2, 4, 8>(expr, values);
  addValues<TypeCategory::Real, 4, 8>(expr, values);
  addValues<TypeCategory::Complex, 4, 8>(expr, values);
  addStrings(expr, values);
  return llvm::is_contained(values, nullptr) ? Values() : values;
}

const SomeExpr *analysed(const parser::Expr &expr) {
  const evaluate::GenericExprWrapper *wrapper = expr.typedExpr.get();
  return wrapper != nullptr && wrapper->v ? &*wrapper->v : nullptr;
}

/// In the order of the source, so that the IR does not depend on addresses.
template <typename Expr> std::vector<const Symbol *> symbolsIn(const Expr &expr) {
  std::vector<const Symbol *> symbols;
  for (const Symbol &symbol : evaluate::CollectSymbols(expr))
    symbols.push_back(&symbol);
  llvm::sort(symbols, [](const Symbol *a, const Symbol *b) {
    return semantics::SymbolSourcePositionCompare()(*a, *b);
  });
  return symbols;
}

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

/// `used` is the name in one scope, which may add attributes of its own.
std::string whyUnmodelled(const Symbol &used, ir::Type type) {
  const Symbol &symbol = used.GetUltimate();
  if (std::string descriptor = descriptorOf(symbol); !descriptor.empty())
    return descriptor;
  if ((used.attrs() | symbol.attrs()).test(Attr::VOLATILE))
    return "a volatile variable";
  if ((used.attrs() | symbol.attrs()).test(Attr::ASYNCHRONOUS))
    return "an asynchronous variable";
  if (symbol.test(Flag::CrayPointee))
    return "a Cray pointee";
  if (isBindC(symbol))
    return "a BIND(C) variable";
  const semantics::DeclTypeSpec *declared = symbol.GetType();
  if (type.kind == ir::TypeKind::Other)
    return declared != nullptr && declared->AsDerived() != nullptr ? "a variable of derived type"
                                                                   : "a variable of a rare kind";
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
  const semantics::DeclTypeSpec *type = object.type();
  if (type != nullptr && type->category() == semantics::DeclTypeSpec::Character)
    if (const auto &length = type->characterTypeSpec().length().GetExplicit())
      llvm::append_range(entity.sizedBy, symbolsIn(*length));
}

// Procedures.

/// Why a procedure with this interface is not called by passing addresses, as a noun phrase.
std::string obstacleOf(const semantics::SubprogramDetails &interface) {
  for (const Symbol *dummy : interface.dummyArgs()) {
    if (dummy == nullptr)
      return "an alternate return";
    if (semantics::IsProcedure(*dummy))
      return "a procedure argument";
    if (std::string descriptor = descriptorOf(*dummy); !descriptor.empty())
      return descriptor;
  }
  if (!interface.isFunction())
    return {};
  const Symbol &result = interface.result();
  const ir::TypeKind kind = typeOf(evaluate::DynamicType::From(result)).kind;
  if (result.Rank() > 0 || !descriptorOf(result).empty() || kind == ir::TypeKind::Character ||
      kind == ir::TypeKind::Other)
    return "a result that is not a number";
  return {};
}

Callee::Kind kindOfCallee(const Symbol &symbol) {
  const std::string name = symbol.name().ToString();
  if (symbol.test(Flag::StmtFunction))
    return Callee::Kind::StatementFunction;
  if (symbol.attrs().test(Attr::INTRINSIC))
    return isPureIntrinsic(name) ? Callee::Kind::PureIntrinsic : Callee::Kind::OtherIntrinsic;
  if (semantics::IsDummy(symbol) || symbol.attrs().test(Attr::POINTER) ||
      symbol.has<semantics::ProcBindingDetails>())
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

void addBoundProcedures(const Scope &scope, std::vector<const Symbol *> &procedures) {
  for (const auto &[name, symbol] : scope) {
    if (const auto *binding = symbol->detailsIf<semantics::ProcBindingDetails>()) {
      procedures.push_back(&binding->symbol());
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
      addBoundProcedures(child, procedures);
}

void addInterface(const Symbol &symbol, ScopeFacts &facts) {
  const auto &details = symbol.get<semantics::SubprogramDetails>();
  facts.kind = procedureKindOf(symbol);
  facts.symbol = linkerSymbolOf(symbol);
  facts.isRecursive = symbol.attrs().test(Attr::RECURSIVE);
  facts.isBindC = symbol.attrs().test(Attr::BIND_C);
  facts.unmodelled = obstacleOf(details);
  if (symbol.attrs().test(Attr::ELEMENTAL))
    facts.frozen = "an ELEMENTAL procedure";
  else if (semantics::IsPureProcedure(symbol))
    facts.frozen = "a PURE procedure";
  facts.dummies.assign(details.dummyArgs().begin(), details.dummyArgs().end());
  facts.result = details.isFunction() ? &details.result() : nullptr;
}

} // namespace

std::optional<Entity> entityOf(const Symbol *symbol) {
  if (symbol == nullptr)
    return std::nullopt;
  const Symbol &declared = symbol->GetUltimate();
  const auto *object = declared.detailsIf<semantics::ObjectEntityDetails>();
  if (object == nullptr && !declared.has<semantics::EntityDetails>() &&
      !semantics::IsProcedurePointer(declared))
    return std::nullopt;

  Entity entity;
  entity.local = symbol;
  while (const auto *host = entity.local->detailsIf<semantics::HostAssocDetails>())
    entity.local = &host->symbol();
  entity.declared = &declared;
  entity.owner = &declared.owner();
  entity.name = symbol->name().ToString();
  if (entity.owner->kind() == Scope::Kind::Module)
    entity.moduleSymbol = moduleSymbolOf(declared, false);
  entity.type = typeOf(evaluate::DynamicType::From(declared));
  entity.isConstant = declared.attrs().test(Attr::PARAMETER);
  if (entity.isConstant && entity.type == ir::Type{ir::TypeKind::Character, 0})
    if (const Values values = foldedValuesOf(entity); !values.empty())
      entity.type = values.front()->type;
  entity.isDummy = semantics::IsDummy(declared);
  entity.isResult = declared.IsFuncResult();
  entity.isInitialised = declared.test(Flag::InDataStmt) || (object != nullptr && object->init());
  entity.isSaved =
      entity.isInitialised || declared.attrs().test(Attr::SAVE) || entity.owner->hasSAVE();
  entity.escapes = declared.attrs().test(Attr::TARGET) || declared.test(Flag::InNamelist) ||
                   declared.test(Flag::CrayPointer) || isBindC(declared);
  entity.unmodelled = whyUnmodelled(*symbol, entity.type);
  if (object != nullptr)
    addBounds(*object, entity);
  return entity;
}

Values foldedValuesOf(const Entity &entity) {
  const auto *object = entity.declared->detailsIf<semantics::ObjectEntityDetails>();
  return object != nullptr && object->init() ? valuesOf(*object->init()) : Values();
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
  return members;
}

std::optional<Callee> calleeOf(const Symbol *symbol) {
  if (symbol == nullptr)
    return std::nullopt;
  const Symbol &declared = symbol->GetUltimate();
  const auto *interface = declared.detailsIf<semantics::SubprogramDetails>();
  const auto *entity = declared.detailsIf<semantics::ProcEntityDetails>();
  if (interface == nullptr && entity == nullptr && !declared.attrs().test(Attr::INTRINSIC) &&
      !declared.has<semantics::ProcBindingDetails>())
    return std::nullopt;

  Callee callee{kindOfCallee(declared), declared.name().ToString()};
  if (callee.kind == Callee::Kind::StatementFunction && interface != nullptr) {
    callee.scope = &declared.owner();
    callee.dummies.assign(interface->dummyArgs().begin(), interface->dummyArgs().end());
  } else if (callee.kind == Callee::Kind::Direct || callee.kind == Callee::Kind::OtherIntrinsic) {
    callee.symbol = linkerSymbolOf(declared);
    callee.scope = callee.symbol.empty() ? declared.scope() : nullptr;
    callee.isElemental = semantics::IsElementalProcedure(declared);
    if (entity != nullptr && entity->procInterface() != nullptr)
      interface = entity->procInterface()->GetUltimate().detailsIf<semantics::SubprogramDetails>();
    callee.obstacle = interface != nullptr ? obstacleOf(*interface) : "";
  }
  return callee;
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
    if (!symbol->has<semantics::ObjectEntityDetails>() && !semantics::IsProcedurePointer(*symbol))
      continue;
    if (&symbol->GetUltimate() == &*symbol && !symbol->test(Flag::CompilerCreated))
      facts.entities.push_back(&*symbol);
    if (semantics::IsFinalizable(*symbol) != nullptr)
      facts.unmodelled = "a variable with a final procedure";
  }
  facts.association = associationOf(scope);
  addBoundProcedures(scope, facts.boundProcedures);
  return facts;
}

std::optional<ir::Type> scalarTypeOf(const parser::Expr &expr) {
  const SomeExpr *typed = analysed(expr);
  if (typed == nullptr || typed->Rank() != 0)
    return std::nullopt;
  return typeOf(typed->GetType());
}

ir::ExprPtr foldedValueOf(const parser::Expr &expr) {
  const SomeExpr *typed = analysed(expr);
  const Values values = typed != nullptr && typed->Rank() == 0 ? valuesOf(*typed) : Values();
  return values.empty() ? nullptr : values.front();
}

ir::ExprPtr refoldedValueOf(const parser::Expr &expr, const Scope &scope) {
  const SomeExpr *typed = analysed(expr);
  if (typed == nullptr || typed->Rank() != 0)
    return nullptr;
  const Values values =
      valuesOf(evaluate::Fold(scope.context().foldingContext(), SomeExpr(*typed)));
  return values.empty() ? nullptr : values.front();
}

std::vector<const Symbol *> proceduresIn(const parser::Expr &expr) {
  const SomeExpr *typed = analysed(expr);
  std::vector<const Symbol *> symbols;
  if (typed != nullptr)
    symbols = symbolsIn(*typed);
  llvm::erase_if(symbols, [](const Symbol *symbol) {
    return !semantics::IsProcedure(*symbol) || symbol->GetUltimate().attrs().test(Attr::INTRINSIC);
  });
  return symbols;
}

const Symbol *procedureOf(const parser::AssignmentStmt &assignment) {
  const evaluate::GenericAssignmentWrapper *wrapper = assignment.typedAssignment.get();
  if (wrapper == nullptr || !wrapper->v)
    return nullptr;
  const auto *call = std::get_if<evaluate::ProcedureRef>(&wrapper->v->u);
  return call != nullptr ? call->proc().GetSymbol() : nullptr;
}

} // namespace quern::frontend
