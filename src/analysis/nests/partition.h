// Affine partitions: functions of each unit's coordinates that no dependence runs against.
//
//   do t = 1, steps                                              t     2t + i
//     do i = 2, n - 1; b(i) = a(i - 1) + a(i + 1); end do
//     do i = 2, n - 1; a(i) = b(i); end do                       t     2t + i + 1
//   end do
//
// Any boxes in a band of such functions are tiles that can run whole, each in the original order.
//
// The search guesses that the heaviest unit's loops stay, up to a reversal and a skew. It then
// places one unit at a time, from its dependences with those already placed, each pair on its own.
// Shifts follow from the least distances as longest paths. What that misses goes to isl's
// scheduler.
#pragma once

#include "analysis/nests/nest.h"

namespace quern::analysis {

using Positions = std::map<UnitId, Poly>;

struct Partition {
  Positions positions;
  /// Both ends of every dependence have the same position.
  bool isIndependent = false;
};

struct Constraint {
  const NestDependence *dependence = nullptr;
  /// Its two ends must have the same position.
  bool isTie = false;
};

/// Checked against the dependences.
using Band = std::vector<Partition>;

/// Its partitions are linearly independent on the first of `units`, and at most four.
Band findBand(Nest &nest, const std::vector<UnitId> &units, const std::set<WebId> &expanded);

/// Shifts the positions, and skews them by the outermost loop, so that they meet the constraints.
std::optional<Positions> completePartition(Nest &nest, const std::vector<UnitId> &units,
                                           std::vector<Constraint> constraints,
                                           const Positions &positions);

/// The smallest groups of units that can each run whole, in an order in which they can.
std::vector<std::vector<UnitId>> findComponents(Nest &nest, const std::set<WebId> &expanded);

/// What multiplies the coordinate of a level.
std::int64_t factorOf(const Poly &position, AtomId coordinate);

} // namespace quern::analysis
