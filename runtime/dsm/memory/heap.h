// The shared heap. Its lists lie in shared memory, under a lock, so any rank may free any block.
// Each thread keeps some blocks, and so seldom needs the lock.
#pragma once

#include "space.h"

namespace quern::runtime::dsm {

/// No block may be larger than `mostBytes`.
void openHeap(int64_t mostBytes);
/// The part that has been given out, as far as is needed to tell whether it holds `address`.
Range usedHeap(int64_t address);

/// Null if there is no room. `alignment` is a power of two.
void *allocate(std::size_t bytes, std::size_t alignment = 16, bool clears = false);
/// Likewise, but it ends the job.
void *allocateOrFail(std::size_t bytes, std::size_t alignment = 16, bool clears = false);
void release(void *block);
std::size_t capacityOf(const void *block);

} // namespace quern::runtime::dsm
