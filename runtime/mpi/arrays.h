// The pages that hold nothing but the user's arrays. Only these may be left on other ranks, since
// only these can be protected on the leader. Any thread may call these functions.
#pragma once

#include "ranges.h"

#include <mutex>

namespace quern::runtime::mpi {

class Arrays {
public:
  /// A smaller array is not worth a page fault.
  static int64_t leastBytes();

  /// The user's code has allocated `block`.
  void allocate(Range block);
  /// Whether such a block starts at `address`.
  bool isBlock(int64_t address);
  /// Forgets that block, and returns it.
  Range release(int64_t address);
  bool isInBlock(Range range);

  /// A loop uses `hull`. Returns the pages that this adds.
  Ranges add(Range hull);
  /// Adds to `inside` the parts of `range` that lie in the pages, and the rest to `outside`.
  void divide(Range range, Ranges &inside, Ranges &outside);
  Ranges within(Range range);
  /// Of all the pages.
  int64_t bytes();
  std::uint64_t fingerprint();

private:
  [[nodiscard]] Range blockAround(Range range) const;

  std::mutex mutex;
  /// The end of each block, by its start.
  std::map<int64_t, int64_t> blocks;
  /// The static data that loops have used.
  RangeMap<bool> used;
  RangeMap<bool> pages;
  int64_t total = 0;
};

} // namespace quern::runtime::mpi
