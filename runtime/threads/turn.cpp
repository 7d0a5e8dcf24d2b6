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
  const profile::Timer<profile::Wait> timer;
  for (const Turn *turn = Turn::current(); turn != nullptr; turn = turn->outer)
    for (int other = 0; other < turn->earlier; ++other)
      while (!turn->done[other].load(std::memory_order_acquire))
        nanosleep(&Nap, nullptr);
}

} // namespace quern::runtime
