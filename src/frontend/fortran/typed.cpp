#include "frontend/fortran/typed.h"

#include "frontend/fortran/symbols.h"
#include "ir/build.h"

#include <flang/Evaluate/fold.h>
#include <flang/Parser/parse-tree.h>
#include <flang/Semantics/scope.h>
#include <flang/Semantics/tools.h>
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
using Values = std::vector<ir::ExprPtr>;

constexpr std::size_t MaxValues = 4096;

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

const SomeExpr *analysed(const parser::Expr &expr) {
  const evaluate::GenericExprWrapper *wrapper = expr.typedExpr.get();
  return wrapper != nullptr && wrapper->v ? &*wrapper->v : nullptr;
}

} // namespace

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

Values valuesOf(const SomeExpr &expr) {
  Values values;
  addValues<TypeCategory::Integer, 1, 2, 4, 8>(expr, values);
  addValues<TypeCategory::Logical, 1, 2, 4, 8>(expr, values);
  addValues<TypeCategory::Real, 4, 8>(expr, values);
  addValues<TypeCategory::Complex, 4, 8>(expr, values);
  addStrings(expr, values);
  return llvm::is_contained(values, nullptr) ? Values() : values;
}

Values valuesOf(const SomeExpr &expr, llvm::ArrayRef<const Symbol *> components) {
  if (components.empty())
    return valuesOf(expr);
  const auto *derived = std::get_if<evaluate::Expr<evaluate::SomeDerived>>(&expr.u);
  const auto *constant = derived != nullptr
                             ? std::get_if<evaluate::Constant<evaluate::SomeDerived>>(&derived->u)
                             : nullptr;
  if (constant == nullptr || constant->Rank() != 0)
    return {};
  const Symbol &wanted = *components.front();
  for (const auto &[component, value] : constant->values().front())
    if (component->name() == wanted.name())
      return valuesOf(value.value(), components.drop_front());
  // What a type inherits may be listed with its own components.
  return wanted.test(Symbol::Flag::ParentComp) ? valuesOf(expr, components.drop_front()) : Values();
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

std::pair<std::optional<ir::Type>, int> elementsOf(const parser::Expr &expr) {
  const SomeExpr *typed = analysed(expr);
  if (typed == nullptr)
    return {std::nullopt, 0};
  return {typeOf(typed->GetType()), typed->Rank()};
}

const Symbol *procedureOf(const parser::Expr &expr) {
  const SomeExpr *typed = analysed(expr);
  const evaluate::ProcedureRef *call =
      typed != nullptr ? evaluate::UnwrapProcedureRef(*typed) : nullptr;
  return call != nullptr ? call->proc().GetSymbol() : nullptr;
}

const Symbol *procedureOf(const parser::CallStmt &call) {
  const evaluate::ProcedureRef *typed = call.typedCall.get();
  return typed != nullptr ? typed->proc().GetSymbol() : nullptr;
}

} // namespace quern::frontend
