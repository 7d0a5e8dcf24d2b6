// Runs a chain: each thread its own ranges, and then the seams between them.
#pragma once

#include "nest.h"

namespace quern::runtime {

void runChain(const Nest &nest, const Phase &phase, std::int64_t phaseNumber);

} // namespace quern::runtime
