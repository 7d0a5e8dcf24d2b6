// The calls by which a thread takes its share of each stage of a lockstep loop, and waits.
#pragma once

#include "lower/tiles/writer.h"

namespace quern::lower {

/// For a stage that is not divided.
ir::Block writeStage(const analysis::Stages &stages, std::size_t number, ir::Block work);

/// A loop that runs from `first` to `last`, which are variables.
struct BoundedLoop {
  ir::ExprPtr first;
  ir::ExprPtr last;
  std::int64_t step = 1;
  /// It may be cut only after multiples of this many iterations.
  std::int64_t grain = 1;
  ir::Block code;
};

ir::Block writeDivided(const analysis::Stages &stages, std::size_t number, BoundedLoop loop,
                       NestWriter &writer, Scope &scope);

/// What ends the body of the outermost loop. Empty unless that may stop early.
ir::Block writeExit(Chunk &chunk);

} // namespace quern::lower
