// Takes a loop from its launcher, and decides whether the ranks should hear of it.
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

/// Whether a version that is OnlyForBlocks should run in the place of its loop.
bool suitsBlocks(const mpi::Launch &nest, Leader &leader) {
  // A thicker slice has enough of an interior to hide the messages for its faces.
  constexpr int64_t ThinSlice = 4;
  constexpr int LeastForBlocks = 4;
  const int ranks = leader.cluster.ranks();
  if ((nest.shape.flags & FixedCuts) != 0)
    return false;
  if (ranks >= LeastForBlocks && nest.shape.trips < ThinSlice * ranks)
    return true;
  const Leader::Lock lock(leader, mpi::causeAt(reinterpret_cast<const void *>(nest.body), true));
  return mpi::liesAcross(said, {nest.shape.trips, nest.breadth}, leader.directory);
}

} // namespace

mpi::Footprint *mpi::footprintInHand() { return ownLeader() != nullptr ? &said : nullptr; }

int64_t mpi::spread(Launch &launch, const std::function<int64_t()> &runHere) {
  Leader *const leader = ownLeader();
  const bool mayMove = leader != nullptr && launch.count <= MaxArguments &&
                       (launch.phases.empty() ? paysForBuffers(launch.shape) : fixTiles(launch));
  if ((launch.shape.flags & OnlyForBlocks) != 0 && !(mayMove && suitsBlocks(launch, *leader))) {
    forget();
    return 0;
  }
  if (leader == nullptr)
    return runHere();
  Spread spread(*leader, launch, said);
  std::optional<bool> hasRun;
  if (mayMove) {
    const profile::Timer<profile::Run> timer(launch.body);
    hasRun = spread.run();
  }
  forget();
  if (hasRun)
    return *hasRun ? 1 : 0;
  const double start = seconds();
  const int64_t done = runHere();
  if (done != 0)
    spread.time(seconds() - start, 1);
  return done;
}

} // namespace quern::runtime
