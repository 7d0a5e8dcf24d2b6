// The few pages that each rank keeps needing after others have written them. Their diffs ride on
// the message that synchronizes, so the copies never become invalid.
#pragma once

#include "runs.h"

#include <array>
#include <iterator>

namespace quern::runtime::dsm {

class Subscriptions {
public:
  explicit Subscriptions(int ranks) : agreed(ranks) {}

  /// As all ranks have agreed at the last barrier.
  [[nodiscard]] const Ranges &of(int rank) const { return agreed[rank]; }
  void agree(int rank, Ranges pages) { agreed[rank] = std::move(pages); }

  /// For pages that this rank has had to get by a message of their own. It takes the short runs
  /// that it has lately had to get before, since the others may be written far more often than
  /// needed.
  void consider(const Ranges &pages) {
    constexpr int64_t MostBytes = 96 * PageBytes;
    Ranges few;
    std::copy_if(pages.begin(), pages.end(), std::back_inserter(few),
                 [](Range run) { return run.size() <= MostBytes / 3; });
    if (few.empty() || mpi::sizeOf(lately[0]) > 4 * MostBytes)
      return;
    for (const Range run : mpi::intersect(few, unite(lately[0], lately[1])))
      if (mpi::sizeOf(own) + run.size() <= MostBytes)
        own = unite(std::move(own), {run});
    lately[0] = unite(std::move(lately[0]), few);
  }

  /// What it asks for at a barrier. Now and then it starts afresh, since it cannot see them unused.
  const Ranges &renew() {
    constexpr unsigned Life = 512;
    constexpr unsigned Memory = 16;
    if (++barriers % Memory == 0)
      lately[1] = std::exchange(lately[0], {});
    if (barriers % Life == 0)
      own.clear();
    return own;
  }

private:
  std::vector<Ranges> agreed;
  Ranges own;
  /// What it has considered in the last few barriers, and in as many before those.
  std::array<Ranges, 2> lately;
  unsigned barriers = 0;
};

} // namespace quern::runtime::dsm
