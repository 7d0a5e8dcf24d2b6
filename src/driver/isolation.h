// The entry points of the compiler proper, each run by runIsolated.
#pragma once

#include "compiler/compiler.h"
#include "driver/support/system.h"

namespace quern::driver {

/// This and the next two print the compiler's warnings, and return none.
compiler::Translations translateIsolated(const compiler::Input &input);

std::string explainIsolated(const compiler::Input &input, compiler::ReportFormat format);
std::string explainIsolated(const compiler::Input &input, const report::Page &page);

std::vector<report::LoopSummary> summarizeLoopsIsolated(const compiler::Input &input);

} // namespace quern::driver
