// Whether the arrays of one operation have the same shape.
#pragma once

#include "frontend/fortran/expressions.h"

namespace quern::frontend {

/// A logical value, or null if they plainly do.
ir::ExprPtr haveOneShape(llvm::ArrayRef<ir::ExprPtr> a, llvm::ArrayRef<ir::ExprPtr> b);

/// Under -fcheck=bounds, leaves the statement to the host compiler, which stops the program, when
/// these extents differ. A scalar has none.
void checkConformance(llvm::ArrayRef<ir::ExprPtr> a, llvm::ArrayRef<ir::ExprPtr> b,
                      Expressions &expressions);

} // namespace quern::frontend
