// Runs a grid: threads take its rows of tiles in turn, and each row follows its neighbours.
#pragma once

#include "machine.h"
#include "nest.h"

namespace quern::runtime {

inline constexpr std::int64_t BytesPerRow = CacheLine + sizeof(std::int64_t);

/// `memory` is aligned to a cache line, and has BytesPerRow for each row of the phase's grid.
void runPipeline(const Nest &nest, const Phase &phase, std::int64_t phaseNumber, char *memory);

} // namespace quern::runtime
