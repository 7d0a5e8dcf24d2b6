// Prints executable statements.
#pragma once

#include "emit/fortran/lines.h"
#include "emit/fortran/scope.h"

namespace quern::emit {

/// Prints each Return as `leave`.
void printBlock(const ir::Block &block, llvm::StringRef leave, Scope &scope, LineWriter &out);

} // namespace quern::emit
