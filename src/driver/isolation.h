// The compiler proper, run in a child process with a very large stack and a time limit. Whatever
// goes wrong in there is a Failure here. Both functions print the compiler's warnings.
#pragma once

#include "compiler/compiler.h"

namespace quern::driver {

std::vector<compiler::Translation> translateIsolated(const compiler::Input &input);

std::string explainIsolated(const compiler::Input &input, compiler::ReportFormat format);

} // namespace quern::driver
