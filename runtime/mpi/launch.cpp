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
  const auto isConstant = [](int64_t pointer) { return mpi::isConstant({pointer, pointer + 1}); };
  said.pointers.erase(std::remove_if(said.pointers.begin(), said.pointers.end(), isConstant),
                      said.pointers.end());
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

mpi::Footprint *mpi::footprintInHand() { return ownLeader() != nullptr ? &said : nullptr; }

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
