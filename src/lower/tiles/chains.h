// Writes what a tile of a chain has of its own: its terms of each fold, and the windows whose Refs
// are rewritten.
//
//   top_own = top                               r is an array of (n, m), and r_pitch is n in the
//   do j = 1, m                                 array itself and less in a thread's window.
//     do i = max(1, i_low), min(n, i_high)
//       r(i - 1 + r_pitch*(j - 1)) = ...
//       top_own = max(top_own, ...)
#pragma once

#include "lower/tiles/writer.h"

namespace quern::lower {

/// `write` gives the tile's skeleton.
ir::Block writeChain(llvm::function_ref<ir::Block()> write, NestWriter &writer);

/// A statement of the phase that judges a sample, which declines its tile unless the premises hold.
void writeJudged(const analysis::Node &node, llvm::ArrayRef<ir::ExprPtr> premises,
                 NestWriter &writer, Scope &scope, ir::Block &into);

} // namespace quern::lower
