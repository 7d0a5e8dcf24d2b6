// Prints the specification part of a procedure or a BLOCK construct.
#pragma once

#include "emit/fortran/lines.h"
#include "emit/fortran/scope.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace quern::emit {

/// Declares the intrinsics that the scope uses, and those of its externals that `wanted` accepts.
void declareProcedures(
    const Scope &scope,
    llvm::function_ref<bool(const std::string &, const Scope::External &)> wanted, LineWriter &out);

/// `variables` and all that their bounds and initial values name, each after those that it needs.
std::vector<const ir::Variable *> inDependencyOrder(llvm::ArrayRef<const ir::Variable *> variables);

/// Gives the type and shape, and for a constant or static variable that is no dummy, the value.
void declareVariable(const ir::Variable &variable, bool isDummy, Scope &scope, LineWriter &out);

} // namespace quern::emit
