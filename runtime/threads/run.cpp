// Runs a loop in one process.
#include "../profile/timers.h"
#include "blas.h"
#include "loop.h"
#include "pace.h"
#include "team.h"
#include "trial.h"

#include <cstring>

namespace quern::runtime {
namespace {

using std::int64_t;

Pace pace;

bool isPaced(const LoopShape &shape) {
  return shape.work < Pace::MostWork && (shape.flags & Forced) == 0 && availableThreads() > 1 &&
         !ownCrew().isGroup();
}

} // namespace

int64_t quern_run_(Body body, Body merge, const int64_t *trips, const double *work,
                   const int64_t *flags, const int64_t *count, const Argument *arguments) {
  if (*trips <= 0)
    return 1;
  const int64_t skipped = (*flags & StartsAlone) != 0 ? 1 : 0;
  const LoopShape shape = measure(*trips - skipped, *work, *flags, arguments, *count);
  if (*count > MaxArguments || !paysForBuffers(shape))
    return 0;
  const profile::Timer<profile::Run> timer(body);
  // Also on one thread, since a library's results may depend on its number of threads.
  const SerialBlas serial((*flags & CallsBlas) != 0);
  const Lap lap(pace, shape.work, isPaced(shape));
  const auto run = [&](Trial *trial) {
    const auto cutFor = [&](int threads) {
      return layOut(body, merge, arguments, *count, {chooseCuts(shape, threads), skipped}, trial);
    };
    const auto runOnThreads = [&] {
      if (runOnRanks != nullptr &&
          runOnRanks(body, merge, arguments, *count, shape, skipped, trial))
        return true;
      const int threads = lap.usesTeam() ? availableThreads() : 1;
      if (threads == 1)
        return false;
      const Loop loop = cutFor(threads);
      return loop.share.cuts.chunksPerRound > 1 && runTogether(loop, threads, *flags);
    };
    if (skipped == 0 && runOnThreads())
      return true;
    // Once an iteration has run, the others must not fail for lack of memory.
    const Loop rest = cutFor(1);
    const Lease memory(rest.scratchBytes + rest.chunkBytes);
    if (!memory)
      return false;
    if (skipped != 0)
      runAlone(layOut(body, merge, arguments, *count, {{skipped}}, trial), memory);
    if (skipped == 0 || !runOnThreads())
      runAlone(rest, memory);
    return true;
  };
  if ((*flags & MayAbandon) == 0)
    return run(nullptr) ? 1 : 0;
  Trial trial(arguments, *count, shape.savedBytes);
  return trial && run(&trial) && trial.finish() ? 1 : 0;
}

void quern_await_turn_() {
  awaitEarlierChunks();
  settleTrial(0);
  Journal::catchUp();
}

void quern_store_(void *original, const void *last, const void *first, const std::int64_t *bytes) {
  if (std::memcmp(last, first, *bytes) != 0)
    std::memcpy(original, last, *bytes);
}

} // namespace quern::runtime
