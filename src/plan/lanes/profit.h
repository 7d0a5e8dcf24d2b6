// The cycles that an iteration takes, as written and as a lane.
#pragma once

#include "plan/lanes/runs.h"

namespace quern::plan {

/// What a loop is taken to run whose count is not a constant.
inline constexpr double UsualTrips = 32;

struct Profit {
  double plain = 0;
  double inLanes = 0;
};

/// `footprint` is the size in bytes of the private arrays of all lanes. With `hasStrips`, the
/// iterations as written would overlap their recurrences.
Profit estimateProfit(Form &form, Variation &variation, const Runs &runs, const Vectors &vectors,
                      double footprint, bool hasStrips);

double tripsOf(const ir::Loop &loop, Algebra &algebra);

} // namespace quern::plan
