// Keeps plans for later time steps. Making one takes time in proportion to the ranks, during which
// all of them wait.
#pragma once

#include "plan.h"

namespace quern::runtime::mpi {

/// As makePlan, but it takes an earlier one if it can. That stays until the next call.
const Plan &planFor(const Launch &launch, const Footprint &footprint, double seconds,
                    Leader &leader);

/// No plan with a lower number will serve again.
std::uint64_t oldestPlan();

} // namespace quern::runtime::mpi
