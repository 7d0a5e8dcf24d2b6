#include "lockstep.h"

#include "cuts.h"
#include "pace.h"
#include "pages.h"
#include "stages.h"
#include "team.h"

#include <algorithm>
#include <cstring>

namespace quern::runtime {
namespace {

using std::int64_t;

/// The threads come back after this much, so that the number of them can change.
constexpr int64_t EpochWork = 1'000'000;
constexpr int64_t ForcedBlocks = 6;
/// A complex number of quadruple precision.
constexpr int64_t LargestScalar = 32;
/// A thread that another process keeps from running holds up all, so it is timed early.
Pace pace(8);

int64_t stepsOf(const Phase &phase) {
  const Axis &time = phase.axes[0];
  return std::max<int64_t>(((time.last - time.first) / time.grain) + 1, 1);
}

int64_t stageWork(const Phase &phase) { return phase.work / stepsOf(phase) / phase.loops; }

/// With FixedCuts, it does not depend on `threads`.
int64_t blocksOf(const Phase &phase, int64_t flags, int threads) {
  const bool isFixed = (flags & FixedCuts) != 0;
  // Every thread fetches the parts of every block, so a block must be longer than a chunk.
  const LoopShape shape{MostBlocks, stageWork(phase) / (isFixed ? 3 : 1),
                        flags & (isFixed ? FixedCuts : Forced)};
  const int64_t chunks = chooseCuts(shape, threads).chunks;
  return isFixed ? std::max(chunks, (flags & Forced) != 0 ? ForcedBlocks : 1)
                 : std::min<int64_t>(chunks, threads);
}

struct Epoch {
  const Nest &nest;
  Lineup lineup;
  Tile tile;
  mutable bool goesOn = true;
};

void runShare(const void *context, int /*member*/, int share) {
  const Epoch &epoch = *static_cast<const Epoch *>(context);
  Addresses addresses; // NOLINT(*-member-init): clearing it all would cost more than a stage.
  epoch.nest.place(share, 0, addresses);
  const Marcher marcher(epoch.lineup, share);
  if (!epoch.nest.offer(epoch.tile, true, addresses) && share == 0)
    epoch.goesOn = false;
}

/// Visits each scalar of which the threads have copies, and the copy of one of them.
template <typename Visit> void forEachCopy(const Nest &nest, int share, const Visit &visit) {
  Addresses addresses; // NOLINT(*-member-init)
  nest.place(share, 0, addresses);
  for (int64_t i = 0; i < nest.count; ++i)
    if (const Argument &scalar = nest.arguments[i]; scalar.sharing == Sharing::PrivateCopy)
      visit(i, scalar, toPointer(addresses[i + 2]));
}

/// Returns false if the loop has ended early.
bool runEpoch(const Epoch &epoch) {
  const int shares = epoch.lineup.shares();
  std::array<std::array<char, LargestScalar>, MaxArguments> firsts; // NOLINT(*-member-init)
  forEachCopy(epoch.nest, 0, [&](int64_t number, const Argument &scalar, char * /*copy*/) {
    std::memcpy(firsts[number].data(), toPointer(scalar.address), scalar.bytes);
  });
  // A copy that is right already stays in its thread's cache.
  for (int share = 0; share < shares; ++share)
    forEachCopy(epoch.nest, share, [&](int64_t number, const Argument &scalar, char *copy) {
      quern_store_(copy, firsts[number].data(), copy, &scalar.bytes);
    });
  if (shares > 1)
    runOnTeam({runShare, &epoch, shares, false});
  else
    runShare(&epoch, 0, 0);
  forEachCopy(epoch.nest, 0, [&](int64_t number, const Argument &scalar, char *copy) {
    quern_store_(toPointer(scalar.address), copy, firsts[number].data(), &scalar.bytes);
  });
  return epoch.goesOn;
}

} // namespace

bool suitsLockstep(const Phase &phase, int64_t flags) {
  return paysInLockstep(stageWork(phase), (flags & Forced) != 0);
}

int64_t lockstepBytes(const Phase &phase, int threads) {
  return threads * Lineup::bytesPerShare(phase);
}

void runLockstep(const Nest &nest, const Phase &phase, char *memory) {
  const Axis &time = phase.axes[0];
  const bool forced = (nest.flags & Forced) != 0;
  // The members of a group come only if they have nothing else to do.
  const int available = nest.threads > 1 && !ownCrew().isGroup() ? nest.threads : 1;
  const int64_t stepWork = std::max<int64_t>(phase.work / stepsOf(phase), 1);
  for (int64_t first = time.first; first <= time.last;) {
    // A forced loop has two epochs, however short it is.
    const int64_t steps =
        std::min(forced && first == time.first ? 2 : divideUp(EpochWork, stepWork),
                 ((time.last - first) / time.grain) + 1);
    const Lap lap(pace, steps * stepWork, available > 1 && !forced);
    const int threads = lap.usesTeam() ? available : 1;
    if (!runEpoch({nest,
                   {phase, blocksOf(phase, nest.flags, threads), threads, nest.crowded, memory},
                   {1, {first}, {first + ((steps - 1) * time.grain)}}}))
      return;
    first += steps * time.grain;
  }
}

} // namespace quern::runtime
