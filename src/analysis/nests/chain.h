// Lines up consecutive parallel loops, so that a thread can run them all on one part of the data.
//
//   do j = 1, n; f(j) = u(j) - u(j - 1); end do           rising j          falling -j
//   f(n + 1) = f(1)                                       at the ends
//   do j = 1, n; u(j) = u(j) + f(j + 1) - f(j); end do    rising j + 1      falling -j + 1
//
// Both are partitions, once the dependences between the two ends are set aside. What is at most b
// on the one and at most -a on the other therefore needs nothing from outside a to b. The seams
// that this leaves between threads run afterwards, as does one seam that joins the two ends.
#pragma once

#include "analysis/nests/partition.h"

namespace quern::analysis {

struct Chain {
  /// Of the units that are not at the ends. Without the skews, their sum is from 0 to `seam`.
  Positions rising;
  Positions falling;
  std::int64_t seam = 0;
  /// Both ends of every other dependence lie within this many of the greatest on one of the two.
  /// 0 if there are none.
  std::int64_t ends = 0;
  /// A logical value, without which `ends` may not hold: the loops cover much the same range.
  Poly holds = 1;
  /// For every unit, the number of the statement in the outermost loop that it is or stands in.
  Positions stages;
};

/// A chain of some of the units, along the loop of the first at `level`.
std::optional<Chain> findChain(Nest &nest, const std::vector<UnitId> &units, std::size_t level);

} // namespace quern::analysis
