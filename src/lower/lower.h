// Turns a plan into IR edits for threads.
//
// Each parallel loop becomes a launcher, which makes the run-time tests and calls the runtime; a
// body, which runs one chunk of iterations; a merge, if chunks leave partial results; and copies of
// some callees. The user's loop stays where it is, and runs whenever the launcher declines.
#pragma once

#include "ir/edits.h"
#include "plan/plan.h"

namespace quern::lower {

/// New nodes go into `pool`. Sources that need no change are left out.
std::map<const ir::Source *, ir::Edits> lowerPlan(const plan::Plan &plan, ir::Pool &pool);

/// Each version of a loop that is lowered, and how the names of the procedures made for it start.
std::vector<std::pair<const plan::LoopPlan *, std::string>> nameVersions(const plan::Plan &plan);

} // namespace quern::lower
