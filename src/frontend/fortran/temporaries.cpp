#include "frontend/fortran/temporaries.h"

#include "frontend/fortran/linear.h"
#include "ir/temporaries.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::ExprPtr;

constexpr std::int64_t LargestOnStack = 8192;
constexpr std::int64_t LongestUnrolled = 16;

} // namespace

View newTemporary(const std::string &name, ir::Type type, llvm::ArrayRef<ExprPtr> extents,
                  Expressions &expressions, bool isCostly) {
  if (type.kind == ir::TypeKind::Other || type.kind == ir::TypeKind::Character)
    throw Unmodelled{"a temporary that does not hold numbers"};
  auto &array = const_cast<ir::Variable &>(*expressions.temporary(name, type));
  View view{&array, std::vector<ExprPtr>(extents.size())};
  const ExprPtr one = ir::integer(1);
  for (const auto &[dimension, given] : llvm::enumerate(extents)) {
    const auto known = ir::constantValue(given);
    const ExprPtr extent = known ? ir::integer(std::max<std::int64_t>(*known, 0))
                                 : expressions.snapshot(ir::convert(given, ir::Int64));
    array.shape.push_back({one, extent});
    view.axes.push_back(
        {dimension, [one](const ExprPtr &place) { return plus(place, one); }, one, extent});
  }
  const auto bytes = ir::constantBytes(array);
  array.storage->bytes = bytes.value_or(0);
  if (!bytes || *bytes > LargestOnStack)
    expressions.code().emit(ir::allocation(array, isCostly).node);
  return view;
}

View stored(const Elements &values, ir::Type type, Expressions &expressions) {
  View copy = newTemporary("q_values", type, values.extents, expressions);
  // The analysis knows more about the extents than about their copies.
  for (const auto &[axis, extent] : llvm::zip(copy.axes, values.extents))
    axis.extent = extent;
  copyInto(copy, values, expressions);
  return copy;
}

void copyInto(const View &target, const Elements &values, Expressions &expressions) {
  const auto copy = [&](Elements::Positions positions) {
    const ExprPtr value = values.at(positions);
    if (!isAssignable(target.variable->type, value->type))
      throw Unmodelled{"an assignment between unlike types"};
    expressions.code().emit(ir::Assign{target.element(positions), value});
  };
  const std::vector<ExprPtr> extents = extentsOf(target);
  const auto length = extents.size() == 1 ? ir::constantValue(extents.front()) : std::nullopt;
  if (!length || *length > LongestUnrolled) {
    expressions.forEachPosition(extents, copy);
    return;
  }
  for (std::int64_t i = 0; i < *length; ++i)
    copy({ir::integer(i)});
}

std::vector<ExprPtr> extentsOf(const View &view) {
  std::vector<ExprPtr> extents;
  extents.reserve(view.axes.size());
  for (const View::Axis &axis : view.axes)
    extents.push_back(axis.extent ? axis.extent : axis.size());
  return extents;
}

Elements elementsIn(const View &view) {
  return {extentsOf(view),
          [view](Elements::Positions positions) { return view.element(positions); }};
}

} // namespace quern::frontend
