// How a program on a shared memory must call each function of the C and Fortran libraries.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace quern::driver {

/// A set of runtime::dsm::Manner. It is 0 for a function that any rank can simply call.
unsigned mannerOf(llvm::StringRef function);

} // namespace quern::driver
