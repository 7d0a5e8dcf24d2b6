// Runs a time loop in lockstep: every thread runs all its steps, on its own share of each loop.
#pragma once

#include "nest.h"

namespace quern::runtime {

/// It does not depend on the number of threads.
bool suitsLockstep(const Phase &phase, std::int64_t flags);

std::int64_t lockstepBytes(const Phase &phase, int threads);

/// `memory` is aligned to a cache line, and has that many bytes.
void runLockstep(const Nest &nest, const Phase &phase, char *memory);

} // namespace quern::runtime
