// What the launchers of distributed loops call.
#include "../profile/timers.h"
#include "../threads/team.h"
#include "spread.h"

#include <optional>

namespace quern::runtime {
namespace {

using mpi::Leader;
using std::int64_t;

/// Only the thread that leads the team distributes loops, and it alone uses this.
mpi::Footprint said;

Leader *ownLeader() {
  Leader *const leader = Leader::get();
  return leader != nullptr && leadsTeam() && !leader->isInLoop ? leader : nullptr;
}

/// Runs the loop on the ranks if it `mayMove` and that pays, and otherwise by `runHere`.
template <typename RunHere>
int64_t launch(const mpi::Launch &loop, bool mayMove, double leastWork, const RunHere &runHere) {
  Leader *const leader = ownLeader();
  if (leader == nullptr)
    return runHere();
  mpi::Spread spread(*leader, loop, said);
  std::optional<bool> hasRun;
  if (mayMove && loop.count <= MaxArguments) {
    const profile::Timer<profile::Run> timer(loop.body);
    if (spread.plan(leastWork))
      hasRun = spread.run();
  }
  said.regions.clear();
  said.pointers.clear();
  if (hasRun)
    return *hasRun ? 1 : 0;
  const double start = mpi::seconds();
  const int64_t done = runHere();
  if (done != 0)
    spread.time(start, loop.shape.trips);
  return done;
}

} // namespace

void quern_uses_(const Use *use, const int64_t *address, const int64_t *first,
                 const int64_t *last) {
  if (ownLeader() == nullptr)
    return;
  said.regions.push_back({*address, {*address + *first, *address + *last + 1}, *use, {}});
  if (*use == Use::Follows && !mpi::isConstant(said.regions.back().hull))
    said.pointers.push_back(*address + *first);
}

void quern_within_(const int64_t *stride, const int64_t *low, const int64_t *lowSlope,
                   const int64_t *high, const int64_t *highSlope) {
  if (ownLeader() != nullptr)
    said.regions.back().spans.push_back({*stride, *low, *lowSlope, *high, *highSlope});
}

int64_t quern_spread_(Body body, Body merge, const int64_t *trips, const double *work,
                      const int64_t *flags, const int64_t *count, const Argument *arguments,
                      const double *leastWork) {
  const LoopShape shape = measure(*trips, *work, *flags, arguments, *count);
  return launch({body, merge, arguments, *count, shape}, paysForBuffers(shape), *leastWork, [&] {
    // Where a loop runs must not decide whether its sums are regrouped.
    return *work >= *leastWork || (*flags & FixedCuts) != 0
               ? quern_run_(body, merge, trips, work, flags, count, arguments)
               : 0;
  });
}

int64_t quern_spread_tiles_(Body body, Body merge, const int64_t *phaseCount, const Phase *phases,
                            const int64_t *flags, const int64_t *count, const Argument *arguments,
                            const int64_t *lower, const int64_t *trips, const double *work) {
  const LoopShape shape = measure(*trips, *work, *flags, arguments, *count);
  // The edges of the tiles would move with the number of ranks.
  const bool mayMove = (*flags & FixedCuts) == 0;
  return launch(
      {body, merge, arguments, *count, shape, {phases, phases + *phaseCount}, *lower}, mayMove, 0,
      [&] { return quern_tile_(body, merge, phaseCount, phases, flags, count, arguments); });
}

} // namespace quern::runtime
