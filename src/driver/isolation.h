// The compiler proper, run in a child process with a very large stack and a time limit. Whatever
// goes wrong in there is a Failure here.
#pragma once

#include "compiler/compiler.h"
#include "driver/support/system.h"

#include <functional>

namespace quern::driver {

Words runIsolated(const std::function<Words()> &work);

/// This and the next print the compiler's warnings.
std::vector<compiler::Translation> translateIsolated(const compiler::Input &input);

std::string explainIsolated(const compiler::Input &input, compiler::ReportFormat format);

std::vector<report::LoopSummary> summarizeLoopsIsolated(const compiler::Input &input);

} // namespace quern::driver
