// Fortran text for the entities of a module file. What has no faithful form is a Failure.
#pragma once

#include "driver/foreign/module_file.h"

#include <functional>

namespace quern::driver::foreign {

/// Brings a derived type or a procedure into the module that is being written, and returns its name
/// there. `isNeededFirst` says that a type must be defined before the text that asks for it.
using Importer = std::function<std::string(const Symbol &symbol, bool isNeededFirst)>;

/// A variable or a named constant.
std::string declareObject(const Symbol &symbol, const std::string &name, const Importer &import);

std::string defineType(const Symbol &type, const Importer &import);

/// An interface block. A module procedure stays one, so it is never taken for an external.
std::string declareProcedure(const Symbol &procedure, const Importer &import);

} // namespace quern::driver::foreign
