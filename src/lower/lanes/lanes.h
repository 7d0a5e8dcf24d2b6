// Runs the first iterations of a loop in lanes. The loop stays, for those that are left.
//
//   next = 1; last = m
//   if (the tests pass, and there is memory) call kernel(next, groups, ...); next = next + 4*groups
//   do j = next, last
#pragma once

#include "lower/threads/chunk.h"
#include "plan/lanes/lanes.h"

namespace quern::lower {

/// `loop` is the copy, in `scope`, of a loop inside that of `job`. Adds what takes its place.
void addInnerLanes(plan::Lanes &lanes, ir::Stmt loop, const Job &job, Copier &copier, Scope &scope,
                   ir::Block &into);

/// Likewise, for the chunk's own loop.
void addChunkLanes(plan::Lanes &lanes, ir::Stmt loop, Chunk &chunk, Copier &copier,
                   ir::Block &into);

} // namespace quern::lower
