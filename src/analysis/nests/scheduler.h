// Asks isl's scheduler for partitions that follow no one loop.
//
//   do i = 1, n; b(i) = ...; end do                   i
//   do i = 1, n/2; c(i) = b(2*i); end do              2i
#pragma once

#include "analysis/nests/partition.h"

namespace quern::analysis {

/// The members of its outermost band that are linearly independent on the first of `units`. None if
/// the nest is too large for it, or it passes a budget of its own.
std::vector<Positions> schedule(Nest &nest, const std::vector<UnitId> &units,
                                const std::vector<Constraint> &constraints);

} // namespace quern::analysis
