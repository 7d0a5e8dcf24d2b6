// Runs a chain: each thread its own ranges, and then the seams between them.
#pragma once

#include "nest.h"

namespace quern::runtime {

/// True unless the nest has an exit that no sample rules out. It must then not run.
bool rulesOutExit(const Nest &nest, const Phase *phases, std::int64_t count);

void runChain(const Nest &nest, const Phase &phase, std::int64_t phaseNumber);

} // namespace quern::runtime
