// Tiles keep data in the cache, which is of no use to loops that wait on arithmetic.
//
//   do step = 1, steps            Tiles of (step, j) would run STEP_COLUMN one column at a time.
//     do j = 1, m                 The loop over j is left to run by itself, in lanes.
//       call step_column(t(1, j))
#pragma once

#include "plan/plan.h"

namespace quern::plan {

/// Drops the tiles and chains that would keep better loops in lanes from running.
void preferLanes(Plan &plan, const analysis::CallGraph &graph);

} // namespace quern::plan
