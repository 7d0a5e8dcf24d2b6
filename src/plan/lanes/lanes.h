// Chooses the loops, in the chunks of a parallel loop, whose iterations run as the lanes of
// vectors.
//
//   do k = 1, nz                The threads divide k. The host compiler can do nothing with SOLVE,
//     do j = 1, ny              whose loop is a recurrence; but four values of j can go through it
//       call solve(u(1, j, k))  at once.
#pragma once

#include "plan/lanes/runs.h"

namespace quern::plan {

struct Lanes {
  Lanes(ir::Pool &pool, LoopPlan plan)
      : plan(std::move(plan)), form(pool, this->plan.host->source->wrapsIntegers) {}

  /// Its loop and that loop's host. It has facts, unless it is the parallel loop itself. With an
  /// obstacle, it does not run in lanes, and nothing else here counts.
  LoopPlan plan;
  Form form;
  std::optional<Variation> variation;
  Runs runs;
  /// The last iteration must run by itself, to leave the last values of private variables.
  bool sparesLast = false;
  /// How many times as fast its iterations are estimated to be.
  double gain = 0;

  [[nodiscard]] bool isWide() const { return runs.span != runs.width; }
  /// The parallel loop's own iterations run in lanes only if it has this many, since its chunks
  /// then have a multiple of 8, or of 64.
  [[nodiscard]] std::int64_t leastTrips() const {
    return plan.minWork == 0 ? 0 : isWide() ? 256 : 32;
  }
};

/// `plan` must be Parallelized. `isRepeated` says that its loop may run more than once.
void planLanes(LoopPlan &plan, bool isRepeated, analysis::Analysis &analysis,
               const Options &options);

/// Null unless `loop` runs in lanes in the chunks of `plan`.
Lanes *lanesOf(const ir::Stmt &loop, const LoopPlan &plan);

} // namespace quern::plan
