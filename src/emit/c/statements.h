// Statements.
#pragma once

#include "emit/c/lines.h"
#include "emit/c/scope.h"

namespace quern::emit::c {

/// A Return prints as the statements of `beforeLeaving` and then `leave`.
struct Exit {
  std::string leave;
  llvm::ArrayRef<ir::Stmt> beforeLeaving;
};

void printBlock(llvm::ArrayRef<ir::Stmt> block, const Exit &exit, Scope &scope, Lines &out);

} // namespace quern::emit::c
