// Statements about arrays of structures, and elemental calls, as statements about one element.
//
//   v(2:) = v(2:) + w          do i:  v(i + 2) = v(i + 2) + w(i + 1)
//
// No temporary arrays are made, so an operand must be the assigned element or apart from the
// target.
#pragma once

#include "frontend/fortran/expressions.h"

namespace quern::frontend {

/// An array expression, or a scalar that stands for one.
struct Scalarized {
  std::vector<ir::ExprPtr> extents;
  /// The scalar expression at some positions. It may emit statements.
  std::function<Syntax(Elements::Positions)> at;
};

/// `assigned` are the designators that the statement may define. Throws Unmodelled.
Scalarized scalarize(const Syntax &syntax, llvm::ArrayRef<const Syntax *> assigned,
                     Expressions &expressions);

/// Whether the call has an array among its operands, and is of one of the user's elemental
/// procedures.
bool isElementalOnArrays(const Syntax &call, Expressions &expressions);
/// Emits a loop nest around a CALL of that kind.
void callOnEachElement(const Syntax &call, Expressions &expressions);

bool isScalar(const Path &path);
/// Whether two designators may share memory, as far as their names tell.
bool mayCoincide(const Path &a, const Path &b);

} // namespace quern::frontend
