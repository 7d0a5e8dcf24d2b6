#include "turn.h"

#include "../profile/timers.h"

#include <ctime>

namespace quern::runtime {

Journal *Turn::inheritedJournal() {
  for (const Turn *turn = current(); turn != nullptr; turn = turn->outer)
    if (turn->journal != nullptr)
      return turn->journal;
  return nullptr;
}

void awaitEarlierChunks() {
  constexpr timespec Nap{0, 100'000};
  const auto isDone = [](const std::atomic<bool> &flag) {
    const bool isSet = flag.load(std::memory_order_acquire);
    if (hearFromRanks != nullptr)
      hearFromRanks();
    return isSet;
  };
  const profile::Timer<profile::Wait> timer;
  for (const Turn *turn = Turn::current(); turn != nullptr; turn = turn->outer)
    for (int other = 0; other < turn->earlier; ++other)
      while (!isDone(turn->done[other]))
        nanosleep(&Nap, nullptr);
}

} // namespace quern::runtime
