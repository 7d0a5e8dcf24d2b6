// What the leader has found in index arrays, for as long as they stay unchanged. All need the lock.
#pragma once

#include "leader.h"

namespace quern::runtime::mpi {

/// A number that stays the same until `bytes` change, or 0 if they are not being watched.
std::uint64_t watchOf(Range bytes, Leader &leader);
/// Likewise, and brings them to the leader. It is 0 if they are on a stack, or may not be memory.
std::uint64_t startWatching(Range bytes, Leader &leader);
/// Likewise, for `valuesIn`. It is also 0 if arrays have kept changing after they were scanned.
std::uint64_t watchForValues(Range bytes, Leader &leader);

/// A few ranges that hold the integers in `bytes` of a region that Indexes, or null if that is not
/// watched for them. It may leave the region's pages open.
const Ranges *valuesIn(const Region &source, Range bytes, Leader &leader);

} // namespace quern::runtime::mpi
