// What the runtime needs to know about the processors and the memory that it runs on.
#pragma once

#include <cstddef>

namespace quern::runtime {

inline constexpr int CacheLine = 64;
inline constexpr int MaxThreads = 1024;

/// The processors in the affinity mask, but no more than the cgroup's CPU quota pays for.
int usableProcessors();
/// The first number in OMP_NUM_THREADS, or 0 if there is none.
int requestedThreads();
/// At least the stack limit of the main thread.
std::size_t workerStackBytes();
/// Whether reading the range is sure not to fault.
bool isReadable(const char *begin, std::size_t bytes);
/// Likewise, if some of it is protected for lying on other ranks. Only their runtime defines this.
[[gnu::weak]] bool isReadableOnRanks(const char *begin, std::size_t bytes);

} // namespace quern::runtime
