// What the launchers of distributed loops call.
#include "../profile/timers.h"
#include "../threads/team.h"
#include "spread.h"
#include "tiles.h"

#include <optional>

namespace quern::runtime {
namespace {

using mpi::Leader;
using std::int64_t;

/// Only the thread that leads the team distributes loops, and it alone uses this. It is never
/// destroyed, since the program's destructors may still run loops.
auto &said = *new mpi::Footprint;

Leader *ownLeader() {
  Leader *const leader = Leader::get();
  return leader != nullptr && leadsTeam() && !leader->isInLoop ? leader : nullptr;
}

void forget() {
  if (ownLeader() == nullptr)
    return;
  said.regions.clear();
  said.pointers.clear();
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
    hasRun = spread.run(leastWork);
  }
  forget();
  if (hasRun)
    return *hasRun ? 1 : 0;
  const double start = mpi::seconds();
  const int64_t done = runHere();
  if (done != 0)
    spread.time(mpi::seconds() - start, 1);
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
    said.regions.back().spans.push_back({*stride, *low, *high, {*lowSlope, 0}, {*highSlope, 0}});
}

void quern_across_(const int64_t *lowSlope, const int64_t *highSlope, const int64_t *least,
                   const int64_t *most) {
  if (ownLeader() == nullptr)
    return;
  mpi::Span &span = said.regions.back().spans.back();
  span.lowSlope[1] = *lowSlope;
  span.highSlope[1] = *highSlope;
  span.limits = {*least, *most + 1};
}

void quern_through_(const int64_t *source, const int64_t *factor, const int64_t *isGather) {
  if (ownLeader() == nullptr)
    return;
  mpi::Span &span = said.regions.back().spans.back();
  span.source = *source;
  span.factor = *factor;
  span.isGather = *isGather;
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
                            const int64_t *domain, const double *work) {
  mpi::Launch nest{body,
                   merge,
                   arguments,
                   *count,
                   measure(domain[1], *work, *flags, arguments, *count),
                   {phases, phases + *phaseCount},
                   {domain[0], domain[2]},
                   domain[3]};
  // A thicker slice has enough of an interior to hide the messages for its faces.
  constexpr int64_t ThinSlice = 4;
  constexpr int LeastForBlocks = 4;
  const int ranks = ownLeader() != nullptr ? ownLeader()->cluster.ranks() : 1;
  const bool mayMove = ranks > 1 && *count <= MaxArguments && fixTiles(nest);
  if ((*flags & OnlyForBlocks) != 0 && (!mayMove || (*flags & FixedCuts) != 0 ||
                                        ranks < LeastForBlocks || domain[1] >= ThinSlice * ranks)) {
    forget();
    return 0;
  }
  return launch(nest, mayMove, 0, [&] {
    return quern_tile_(body, merge, phaseCount, phases, flags, count, arguments);
  });
}

} // namespace quern::runtime
