// Whether the iterations of an array statement's loops may see what others assign.
#pragma once

#include "frontend/fortran/objects.h"

namespace quern::frontend {

enum class Conflict : std::uint8_t {
  None,
  /// As in `a(2:n) = a(:n-1)`: gfortran can pick an order that needs no temporary.
  Shifted,
  Tangled,
  /// A function may read a target without being passed it.
  Hidden,
};

/// `targets` are the Refs that the nest assigns.
Conflict findConflict(const ir::Stmt &nest, llvm::ArrayRef<ir::ExprPtr> targets,
                      const Objects &objects);

/// Whether running `code` may change the value of `expr`.
bool mayChange(const ir::ExprPtr &expr, const ir::Block &code);

void forEachExprIn(llvm::ArrayRef<ir::Stmt> code,
                   llvm::function_ref<void(const ir::ExprPtr &)> visit);

} // namespace quern::frontend
