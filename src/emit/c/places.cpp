#include "emit/c/places.h"

#include "emit/c/lines.h"
#include "ir/build.h"
#include "ir/walk.h"

namespace quern::emit::c {
namespace {

using namespace ir;

struct Place {
  Code lvalue;
  /// It has the type that the user declared, which for a pointer is not `void *`.
  bool isUsers = false;
};

ExprPtr plus(const ExprPtr &expr, std::int64_t addend) {
  if (const auto *literal = expr->as<IntLiteral>())
    return integer(literal->value + addend);
  return binary(addend < 0 ? BinaryOp::Subtract : BinaryOp::Add, expr, integer(std::abs(addend)));
}

/// `value - origin`, in 8 bytes.
ExprPtr distance(const ExprPtr &value, const ExprPtr &origin) {
  const auto *literal = origin->as<IntLiteral>();
  return literal != nullptr ? plus(convert(value, Int64), -literal->value)
                            : binary(BinaryOp::Subtract, convert(value, Int64), origin);
}

/// Adds `count * step` to the front of a sum, which may be null.
void accumulate(ExprPtr &sum, const ExprPtr &count, const ExprPtr &step) {
  if (constantValue(count) == 0)
    return;
  const ExprPtr term = binary(BinaryOp::Multiply, convert(count, Int64), convert(step, Int64));
  sum = sum ? binary(BinaryOp::Add, term, sum) : term;
}

/// Null unless the way it is written shows that it is a multiple.
ExprPtr exactQuotient(const ExprPtr &bytes, std::int64_t divisor) {
  if (const auto known = constantValue(bytes))
    return divisor > 0 && *known % divisor == 0 ? integer(*known / divisor) : nullptr;
  const auto *product = bytes->as<Binary>();
  if (product == nullptr || product->op != BinaryOp::Multiply || bytes->type.bytes != 8)
    return nullptr;
  for (const auto &[one, other] :
       {std::pair(product->left, product->right), std::pair(product->right, product->left)})
    if (const ExprPtr quotient = exactQuotient(one, divisor))
      return binary(BinaryOp::Multiply, convert(other, Int64), convert(quotient, Int64));
  return nullptr;
}

std::string symbolOf(const Storage &storage) {
  if (storage.source != nullptr || storage.kind == StorageKind::Module)
    return storage.name;
  return storage.name.empty() ? "__BLNK__" : storage.name + "_";
}

class Locator {
public:
  explicit Locator(Scope &scope) : scope_(scope), unit_(scope.unit) {}

  /// For a whole array, its first element.
  Place locate(const ExprPtr &expr, bool mayChange) {
    const Ref &ref = *expr->as<Ref>();
    if (ref.base)
      return {based(ref, expr->type)};
    const Variable &variable = *ref.variable;
    const Binding binding = scope_.binding(variable);
    if (binding == Binding::Users)
      return users(ref);
    Scope::Use &use = scope_.use(variable);
    use.mayChange |= mayChange;
    const Code name{use.name};
    if (binding == Binding::Address && !scope_.isCopied(variable))
      return {element(name, linearIndex(ref))};
    return {byDimension(name, ref)};
  }

  /// The name of the user's declaration of just this variable, if there is one in sight.
  std::optional<std::string> declaredName(const Variable &variable) {
    const Storage &storage = *variable.storage;
    if (storage.kind != StorageKind::Common && storage.kind != StorageKind::Module)
      return variable.origin ? "(" + variable.origin->text + ")" : variable.name;
    if (variable.name != symbolOf(storage) || variable.offset != 0)
      return std::nullopt;
    return blockName(storage);
  }

private:
  std::optional<std::string> blockName(const Storage &storage) {
    if (storage.kind == StorageKind::Module)
      return std::nullopt;
    const auto name =
        unit_.ownName(symbolOf(storage), storage.isLocalToFile ? storage.source : nullptr);
    return name ? std::optional(scope_.global(*name)) : std::nullopt;
  }

  Code blockAddress(const Storage &storage) {
    if (const auto name = blockName(storage))
      return {"&" + *name, Precedence::Prefix};
    return {unit_.bytes(symbolOf(storage))};
  }

  Place users(const Ref &ref) {
    const Variable &variable = *ref.variable;
    const Type type = variable.type;
    const auto name = declaredName(variable);
    if (!name) {
      const ExprPtr offset = variable.offset != 0 ? integer(variable.offset) : nullptr;
      return {element(typed(advanced(blockAddress(*variable.storage), offset), type),
                      linearIndex(ref))};
    }
    const bool mayBeLongLong =
        isInteger(type) && type.bytes == 8 && unit_.outline().hasLongLong && !scope_.isPrelude();
    if (type.kind != TypeKind::Other && !mayBeLongLong &&
        (variable.shape.size() <= 1 || !scope_.crossesRows))
      return {byDimension({*name}, ref), true};
    const Code start = variable.isArray() ? Code{*name} : Code{"&" + *name, Precedence::Prefix};
    return {element(typed(start, type), linearIndex(ref))};
  }

  Code based(const Ref &ref, Type type) {
    const auto *address = withoutParentheses(ref.base)->as<Unary>();
    scope_.hasIndirection |= address == nullptr || address->op != UnaryOp::Address;
    ExprPtr index;
    ExprPtr bytes;
    for (const auto &[subscript, stride] : llvm::zip_equal(ref.subscripts, ref.strides)) {
      if (const ExprPtr elements = exactQuotient(stride, type.bytes))
        accumulate(index, subscript, elements);
      else
        accumulate(bytes, subscript, stride);
    }
    return element(typed(advanced(printPointer(ref.base, scope_), bytes), type), index);
  }

  Code advanced(const Code &pointer, const ExprPtr &bytes) {
    if (!bytes)
      return pointer;
    const Code offset = printExpr(bytes, scope_);
    return {cast("char *", pointer).text + " + " + offset.at(Precedence::Product), Precedence::Sum};
  }

  /// A prelude's accesses mingle with the user's own, which may have other types.
  Code typed(const Code &pointer, Type type) {
    return cast(
        declarator(scope_.isPrelude() ? unit_.looseType(type) : unit_.accessType(type), "*"),
        pointer);
  }

  Code element(const Code &pointer, const ExprPtr &index) {
    if (!index)
      return {"*" + pointer.at(Precedence::Prefix), Precedence::Prefix};
    return {pointer.at(Precedence::Postfix) + "[" + printAs(index, Int64, scope_) + "]"};
  }

  ExprPtr position(const Ref &ref, std::size_t dimension) {
    if (ref.subscripts.empty())
      return integer(0);
    const Variable &array = *ref.variable;
    return distance(ref.subscripts[dimension], scope_.onEntry(array, array.shape[dimension].lower));
  }

  Code byDimension(Code array, const Ref &ref) {
    for (std::size_t dimension = ref.variable->shape.size(); dimension-- > 0;)
      array = element(array, position(ref, dimension));
    return array;
  }

  /// Null for a scalar or a whole array.
  ExprPtr linearIndex(const Ref &ref) {
    ExprPtr index;
    for (std::size_t dimension = ref.subscripts.size(); dimension-- > 0;) {
      if (index)
        index = binary(BinaryOp::Multiply, index, extentOf(*ref.variable, dimension, scope_));
      const ExprPtr here = position(ref, dimension);
      if (index || dimension == 0 || constantValue(here) != 0)
        index = index ? binary(BinaryOp::Add, index, here) : here;
    }
    return index;
  }

  Scope &scope_;
  Unit &unit_;
};

bool isScalarConstant(const Ref &ref) {
  return !ref.base && ref.variable->storage->kind == StorageKind::Constant &&
         !ref.variable->isArray() && ref.variable->initial.size() == 1;
}

} // namespace

ExprPtr withoutParentheses(ExprPtr expr) {
  while (expr->as<Unary>() != nullptr && expr->as<Unary>()->op == UnaryOp::Parentheses)
    expr = expr->as<Unary>()->operand;
  return expr;
}

Code printValue(const ExprPtr &ref, Scope &scope) {
  if (isScalarConstant(*ref->as<Ref>()))
    return printExpr(convert(ref->as<Ref>()->variable->initial.front(), ref->type), scope);
  const Place place = Locator(scope).locate(ref, false);
  return place.isUsers && ref->type.kind == TypeKind::Pointer ? cast("void *", place.lvalue)
                                                              : place.lvalue;
}

Code printTarget(const ExprPtr &ref, Scope &scope) {
  return Locator(scope).locate(ref, true).lvalue;
}

Code printAddress(const ExprPtr &ref, Scope &scope) {
  const Ref &node = *ref->as<Ref>();
  const Variable &variable = *node.variable;
  // The address of a row would bound what the host compiler lets a pointer reach.
  if (!node.base && variable.isArray() && node.subscripts.empty()) {
    if (scope.binding(variable) != Binding::Users)
      return {scope.use(variable).name};
    if (const auto name = Locator(scope).declaredName(variable))
      return {*name};
  }
  const std::string lvalue = printTarget(ref, scope).text;
  return {lvalue.starts_with('*') ? lvalue.substr(1) : "&" + lvalue, Precedence::Prefix};
}

Code printPointer(const ExprPtr &expr, Scope &scope) {
  const ExprPtr bare = withoutParentheses(expr);
  if (const auto *literal = bare->as<StringLiteral>())
    return {stringLiteral(literal->value)};
  if (const auto *unary = bare->as<Unary>(); unary != nullptr && unary->op == UnaryOp::Address)
    return printAddress(unary->operand, scope);
  if (const auto *ref = bare->as<Ref>();
      ref != nullptr && bare->type.kind == TypeKind::Pointer && !isScalarConstant(*ref))
    return Locator(scope).locate(bare, false).lvalue;
  return printExpr(convert(bare, Pointer), scope);
}

Code printBound(const Variable &array, std::size_t dimension, bool upper, Scope &scope) {
  const Dimension &bounds = array.shape[dimension];
  if (!upper || !scope.isPrelude() || scope.binding(array) != Binding::Users)
    return printExpr(scope.onEntry(array, upper ? bounds.upper : bounds.lower), scope);
  std::string row = Locator(scope).declaredName(array).value_or(array.name);
  for (std::size_t outer = dimension + 1; outer < array.shape.size(); ++outer)
    row += "[0]";
  const ExprPtr shift = plus(scope.onEntry(array, bounds.lower), -1);
  return {"(long)(sizeof " + row + " / sizeof " + row + "[0]) + " +
              printExpr(shift, scope).at(Precedence::Product),
          Precedence::Sum};
}

ExprPtr extentOf(const Variable &array, std::size_t dimension, Scope &scope) {
  const Dimension &bounds = array.shape[dimension];
  if (!bounds.upper) {
    scope.unit.refuse("the array " + array.name + ", whose size is unknown");
    return integer(1);
  }
  const bool isUsers = scope.isPrelude() && scope.binding(array) == Binding::Users;
  const ExprPtr upper =
      isUsers && !constantValue(bounds.upper)
          ? make(Int64, Intrinsic{IntrinsicOp::UpperBound,
                                  {},
                                  {ref(&array), integer(static_cast<std::int64_t>(dimension + 1))}})
          : scope.onEntry(array, bounds.upper);
  return distance(upper, plus(scope.onEntry(array, bounds.lower), -1));
}

} // namespace quern::emit::c
