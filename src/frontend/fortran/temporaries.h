// Arrays that hold a value for the length of one statement.
#pragma once

#include "frontend/fortran/expressions.h"

namespace quern::frontend {

/// A scalar if there are no extents. For `isCostly`, see ir::allocation.
View newTemporary(const std::string &name, ir::Type type, llvm::ArrayRef<ir::ExprPtr> extents,
                  Expressions &expressions, bool isCostly = false);
/// A new temporary that is given the values here.
View stored(const Elements &values, ir::Type type, Expressions &expressions);
/// Assigns each element, with no loop if there are only a few. Nothing in `values` may change.
void copyInto(const View &target, const Elements &values, Expressions &expressions);

std::vector<ir::ExprPtr> extentsOf(const View &view);
Elements elementsIn(const View &view);

} // namespace quern::frontend
