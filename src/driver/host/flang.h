// Where Flang, as the host compiler, differs from gfortran.
#pragma once

#include "driver/support/system.h"

#include <llvm/ADT/StringRef.h>

namespace quern::driver {

bool isFlang(const std::string &compiler);

/// The command, which is written for gfortran, as its own compiler takes it.
Words forItsCompiler(const Words &command);

/// gfortran's symbol for what Flang names so, if that is part of a module. The front end knows
/// only those.
std::optional<std::string> gnuSymbolFor(llvm::StringRef symbol);

} // namespace quern::driver
