// Array expressions, element by element, and inquiries about arrays.
#include "frontend/fortran/conformance.h"
#include "frontend/fortran/elementals.h"
#include "frontend/fortran/expressions.h"
#include "frontend/fortran/intrinsics.h"
#include "frontend/fortran/linear.h"
#include "frontend/fortran/temporaries.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;
using ir::IntrinsicOp;
using ir::TypeKind;
using Kind = Syntax::Kind;
using Positions = Elements::Positions;

/// Each element of a constructor is picked out of all its items.
constexpr std::size_t LongestList = 16;

/// LBOUND and UBOUND of an empty dimension are 1 and 0.
ExprPtr boundOf(const View::Axis &axis, bool isUpper) {
  const ExprPtr one = ir::integer(1);
  const ExprPtr lower = ir::convert(axis.lower, ir::Int64);
  if (ir::constantValue(lower) == 1 || (!axis.extent && !isUpper))
    return isUpper ? axis.size() : lower;
  const ExprPtr size = axis.size();
  ExprPtr declared = isUpper ? minus(plus(lower, axis.extent), one) : lower;
  // The bounds of an allocation are the values of these very functions.
  if (ir::constantValue(size) > 0 || (axis.isCounted && !ir::constantValue(lower)))
    return declared;
  return ir::intrinsic(IntrinsicOp::Select, {declared, ir::integer(isUpper ? 0 : 1),
                                             ir::binary(BinaryOp::GreaterEqual, axis.extent, one)});
}

bool isConstantShape(llvm::ArrayRef<ExprPtr> extents) {
  return !extents.empty() && llvm::all_of(extents, [](const ExprPtr &one) {
    return ir::constantValue(one).has_value();
  });
}

} // namespace

ExprPtr Expressions::invariant(const ExprPtr &value) {
  bool mayChange = ir::hasCall(value);
  ir::forEachExpr(value, [&](const ExprPtr &part) {
    if (const auto *named = part->as<ir::Ref>())
      for (const ir::Variable *target : assigned_)
        mayChange |= objects_.overlap(*named->variable, *target) != Objects::Overlap::None;
  });
  return mayChange ? snapshot(value) : value;
}

void Expressions::forEachPosition(llvm::ArrayRef<ExprPtr> extents,
                                  llvm::function_ref<void(Positions)> body) {
  std::vector<ExprPtr> positions(extents.size());
  const std::function<void(std::size_t)> nest = [&](std::size_t rank) {
    if (rank == 0) {
      body(positions);
      return;
    }
    const ir::Variable *index = temporary("q_i" + std::to_string(rank), ir::Int64);
    positions[rank - 1] = ir::ref(index);
    code_.emit(ir::Loop{index, ir::integer(0), minus(extents[rank - 1], ir::integer(1)),
                        ir::integer(1), code_.nested([&] { nest(rank - 1); })});
  };
  nest(extents.size());
}

Elements Expressions::elements(const Syntax &syntax) {
  if (syntax.rank == 0)
    return {{}, [same = invariant(value(syntax))](Positions) { return same; }};
  if (code_.out == nullptr || !syntax.type || syntax.type->kind == TypeKind::Other ||
      syntax.type->kind == TypeKind::Character)
    throw Unmodelled{"an operation on arrays that are not numbers"};
  switch (syntax.kind) {
  case Kind::Designator: {
    View section = view(syntax);
    if (!section.variable->unmodelled.empty())
      throw Unmodelled{section.variable->unmodelled};
    for (ExprPtr &subscript : section.subscripts)
      subscript = invariant(subscript);
    return elementsIn(section);
  }
  case Kind::Plus:
  case Kind::Unary:
  case Kind::Binary:
    return elementwise(syntax);
  case Kind::List:
    return list(syntax);
  case Kind::Call: {
    const std::optional<Callee> callee = calleeOf(syntax.symbol);
    if (callee && callee->kind == Callee::Kind::PureIntrinsic)
      return isElementalIntrinsic(callee->name) ? elementwise(syntax)
                                                : transformation(callee->name, syntax);
    if (callee && !callee->isElemental)
      return elementsIn(callForResult(syntax).front().view);
    if (!callee || !callee->isPure)
      throw Unmodelled{"a call whose result is an array"};
    if (llvm::any_of(syntax.operands, optionalNamedBy))
      throw Unmodelled{"an elemental call with an optional argument"};
    const auto isNumber = [](const Syntax &operand) {
      return operand.type && operand.type->kind != TypeKind::Other;
    };
    if (llvm::all_of(syntax.operands, isNumber))
      return elementwise(syntax);
    const Scalarized each = scalarize(syntax, {}, *this);
    return {each.extents, [this, each](Positions positions) { return value(each.at(positions)); }};
  }
  default:
    throw Unmodelled{syntax.what};
  }
}

Elements Expressions::elementwise(const Syntax &syntax) {
  std::vector<Elements> operands;
  Elements result;
  for (const Syntax &operand : syntax.operands) {
    operands.push_back(elements(operand));
    checkConformance(result.extents, operands.back().extents, *this);
    // Where operands disagree, gfortran takes its count from one whose shape is constant.
    if (result.extents.empty() ||
        (isConstantShape(operands.back().extents) && !isConstantShape(result.extents)))
      result.extents = operands.back().extents;
  }
  if (result.extents.empty())
    throw Unmodelled{"a call whose result is an array"};
  result.at = [this, &syntax, operands](Positions positions) {
    std::map<const Syntax *, ExprPtr> given;
    for (const auto &[operand, values] : llvm::zip(syntax.operands, operands))
      given[&operand] = values.at(positions);
    const llvm::SaveAndRestore substituted(substitutes_, std::move(given));
    return exact(syntax);
  };
  return result;
}

Elements Expressions::list(const Syntax &syntax) {
  const std::vector<Syntax> &items = syntax.operands;
  const ir::Type type = syntax.type.value_or(ir::Type());
  if (items.size() == 1 && items.front().kind == Kind::ImpliedDo)
    return impliedDo(items.front(), type);
  if (items.empty() || items.size() > LongestList)
    throw Unmodelled{syntax.what};
  std::vector<ExprPtr> values;
  values.reserve(items.size());
  for (const Syntax &item : items)
    values.push_back(ir::convert(invariant(value(item)), type));
  return {{ir::integer(static_cast<std::int64_t>(values.size()))}, [values](Positions positions) {
            const auto known = ir::constantValue(positions[0]).value_or(-1);
            if (known >= 0 && static_cast<std::size_t>(known) < values.size())
              return values[known];
            ExprPtr picked = values.back();
            for (auto i = static_cast<std::int64_t>(values.size()) - 2; i >= 0; --i)
              picked = ir::intrinsic(
                  IntrinsicOp::Select,
                  {values[i], picked, ir::binary(BinaryOp::Equal, positions[0], ir::integer(i))});
            return picked;
          }};
}

Elements Expressions::impliedDo(const Syntax &loop, ir::Type type) {
  const std::optional<Entity> index = entityOf(loop.symbol);
  if (!index || loop.operands.size() != 4)
    throw Unmodelled{"an array constructor"};
  const ExprPtr lower = invariant(bound(loop.operands[0]));
  const ExprPtr upper = invariant(bound(loop.operands[1]));
  const ExprPtr given = bound(loop.operands[2]);
  const ExprPtr step = given ? invariant(given) : ir::integer(1);
  return {{countOf(lower, upper, step)}, [=, &loop, indexType = index->type](Positions positions) {
            const llvm::SaveAndRestore restore(bindings_);
            const ExprPtr current = plus(lower, times(positions[0], step));
            bindings_[loop.symbol] =
                ir::unary(ir::UnaryOp::Parentheses, ir::convert(current, indexType));
            const ExprPtr item = value(loop.operands.back());
            if (ir::hasCall(item))
              throw Unmodelled{"an array constructor that calls a function"};
            return ir::convert(item, type);
          }};
}

ExprPtr Expressions::inquiry(const std::string &name, const Syntax &syntax, ir::Type type) {
  if (name == "present" && syntax.operands.size() == 1)
    if (const std::optional<Entity> dummy = optionalNamedBy(syntax.operands.front()))
      return ir::convert(ir::ref(objects_.presence(*dummy)), type);
  if (name != "size" && name != "lbound" && name != "ubound")
    return nullptr;
  const std::vector<const Syntax *> operands = inOrder(syntax, {"array", "dim", "kind"});
  const Syntax &array = *operands[0];
  const Unmodelled obstacle{"the intrinsic " + name};

  // An array of structures has the last axes of any of its parts.
  std::vector<View::Axis> axes;
  if (array.type && array.type->kind == TypeKind::Other) {
    const std::vector<Path> leaves = Objects::partsOf(path(array));
    if (leaves.empty())
      throw Unmodelled(obstacle);
    axes = objects_.part(leaves.front()).axes;
    axes.erase(axes.begin(), axes.end() - std::min<std::ptrdiff_t>(array.rank, axes.size()));
  } else {
    const View section = view(array);
    if (!section.variable->unmodelled.empty())
      throw Unmodelled(obstacle);
    axes = section.axes;
  }
  // A component of each element of an array does not have that array's bounds.
  const bool hasOwnBounds = array.parts.size() == 1 || path(array).back().rank() != 0;
  if ((name != "size" && !hasOwnBounds) || axes.size() != static_cast<std::size_t>(array.rank))
    throw Unmodelled(obstacle);

  if (operands[1] == nullptr) {
    ExprPtr product = ir::integer(1);
    for (const View::Axis &axis : axes)
      product = times(product, axis.size());
    return ir::convert(product, type);
  }
  const std::int64_t dimension = ir::constantValue(value(*operands[1])).value_or(0);
  if (dimension < 1 || dimension > array.rank)
    throw Unmodelled(obstacle);
  const View::Axis &axis = axes[dimension - 1];
  const ExprPtr answer = name == "size" ? axis.size() : boundOf(axis, name == "ubound");
  // It is a value, which a callee must not be able to change.
  const ExprPtr typed = ir::convert(answer, type);
  return typed->as<ir::Ref>() != nullptr ? ir::unary(ir::UnaryOp::Parentheses, typed) : typed;
}

} // namespace quern::frontend
