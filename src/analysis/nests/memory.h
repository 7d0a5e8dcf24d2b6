// How the tiles of a nest hold each variable that the nest writes.
//
//   do j = 1, m                       a is shared, and its dependences order the tiles
//     do i = 1, n
//       t = a(i - 1, j) + a(i, j - 1)     t is private
//       a(i, j) = t
//       top = max(top, t)                 top is a reduction
#pragma once

#include "analysis/loops/context.h"

namespace quern::analysis {

/// The written roots, shaped.
struct Memory {
  std::vector<Root> shared;
  std::vector<Root> privates;
  std::vector<Root> reductions;
  /// Those that a call or an iteration makes for itself.
  std::vector<Root> locals;
};

/// Whether the terms may come in any order, as they do in tiles. That could change the sign of a
/// zero that a comparison keeps.
bool ignoresOrder(const Update &update, ir::Type type, const Trace &trace);

/// Adds a Private sharing for a shaped root, if all its names can lead to a copy.
bool adoptCopies(Root root, const LoopContext &context);

/// Adds the sharings and the tests to the facts, and leaves in `roots` those that are not locals.
/// An array that each iteration of the outermost loop fills anew is private only if `isParallel`;
/// otherwise tiles pass its elements to each other like any others. In lockstep there are no
/// reductions, and the outermost index is private even if it is live. Throws Obstacle.
Memory classifyMemory(std::vector<Root> &roots, bool isParallel, bool isLockstep,
                      const LoopContext &context);

} // namespace quern::analysis
