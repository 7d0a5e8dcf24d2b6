// The names that ASSOCIATE and BLOCK constructs add. An associate name gives way to its selector.
#pragma once

#include "frontend/fortran/expressions.h"

namespace quern::frontend {

struct Association {
  const Symbol *name = nullptr;
  Syntax selector;
};

/// Runs `body` with the names bound. Throws Unmodelled if the statements that it emits may make a
/// selector mean something else than it did at the start.
void associate(llvm::ArrayRef<Association> associations, Expressions &expressions,
               llvm::function_ref<void()> body);

/// Makes the locals of a BLOCK construct known, and returns whether one hides another name. Throws
/// Unmodelled if entering or leaving it does anything.
bool enterBlock(const Scope &scope, Expressions &expressions);

} // namespace quern::frontend
