// The few pages that each rank keeps needing after others have written them. Their diffs ride on
// the message that synchronizes, so the copies never become invalid.
#pragma once

#include "runs.h"

namespace quern::runtime::dsm {

class Subscriptions {
public:
  explicit Subscriptions(int ranks) : agreed(ranks) {}

  /// As all ranks have agreed at the last barrier.
  [[nodiscard]] const Ranges &of(int rank) const { return agreed[rank]; }
  void agree(int rank, Ranges pages) { agreed[rank] = std::move(pages); }

  /// For pages that this rank has had to get by a message of their own. It takes the short runs.
  void consider(const Ranges &pages) {
    constexpr int64_t MostBytes = 96 * PageBytes;
    for (const Range run : pages)
      if (run.size() <= MostBytes / 3 && mpi::sizeOf(own) + run.size() <= MostBytes)
        own = unite(std::move(own), {run});
  }

  /// What it asks for at a barrier. Now and then it starts afresh, since it cannot see them unused.
  const Ranges &renew() {
    constexpr unsigned Life = 512;
    if (++barriers % Life == 0)
      own.clear();
    return own;
  }

private:
  std::vector<Ranges> agreed;
  Ranges own;
  unsigned barriers = 0;
};

} // namespace quern::runtime::dsm
