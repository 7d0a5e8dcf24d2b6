// Chooses how to restructure a nest, if at all.
#pragma once

#include "plan/nests/tiling.h"

namespace quern::plan {

struct Restructuring {
  /// To be tried in place of the loop.
  std::optional<Tiling> tiling;
  /// For the chunks of a parallel loop: one phase, without axes.
  std::optional<Tiling> ofChunks;
  /// Its iterations depend on each other, but its tiles could run as a pipeline.
  bool isPipeline = false;
  /// For a sequence, nothing was found that keeps it from being part of a chain.
  bool linesUp = false;
};

/// What the outermost loop is.
enum class Head : std::uint8_t { Parallel, Sequential, Sequence, Lockstep };

/// With `isForced`, it takes whatever is legal. See Terms::localizes, and for `stops`, which may be
/// null, Rewritten.
Restructuring restructure(analysis::Nest &nest, Head head, const ir::Variable *stops, bool isForced,
                          bool localizes);

} // namespace quern::plan
