// The names that ASSOCIATE, SELECT TYPE and BLOCK constructs add. One of an ASSOCIATE gives way to
// its selector. One of a SELECT TYPE is like a pointer to it.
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

/// Makes the associate name of one block of a SELECT TYPE known, and returns whether it hides a
/// name other than the selector's.
bool enterTypeGuard(const Scope &scope, const Syntax &selector, Expressions &expressions);

/// Makes the locals of a BLOCK construct known, and returns whether one hides another name. Throws
/// Unmodelled if entering or leaving it does anything.
bool enterBlock(const Scope &scope, Expressions &expressions);

} // namespace quern::frontend
