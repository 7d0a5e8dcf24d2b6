// Calls of new procedures, the runtime, the user's functions and the C library.
#pragma once

#include "emit/c/expressions.h"

namespace quern::emit::c {

/// `result` has no bytes where the result is not used. A pointer that it gives has any C type.
Code printCall(const ir::Call &call, ir::Type result, Scope &scope);

/// A call of a function that takes any number of arguments, such as printf.
Code printVariadicCall(const ir::Call &call, Scope &scope);

ir::Call libraryCall(const std::string &name, llvm::ArrayRef<ir::ExprPtr> values);

std::string procedureName(const ir::ProcedureRef &procedure, Scope &scope);

/// With commas between them.
std::string printValues(llvm::ArrayRef<ir::ExprPtr> values, Scope &scope);

} // namespace quern::emit::c
