// The one team of threads, which runs the numbered chunks of a region.
//
// The first thread to ask owns the team and is its member 0. Each member starts on a contiguous
// range of chunks, so that it meets the same part of an array in one loop after another, and then
// takes what is left of the others' ranges. A region ends when its chunks are done, whether or not
// every member has noticed that it began.
#pragma once

namespace quern::runtime {

inline constexpr int MaxRegionChunks = 0xffff;

struct Region {
  void (*runChunk)(const void *context, int member, int chunk);
  const void *context;
  /// From 1 to MaxRegionChunks. No member with this number or a higher one takes part.
  int chunks;
  /// A chunk may call awaitEarlierChunks.
  bool mayStop;
};

/// The size of the team, which the first call starts. It is 1 for a caller that may not use it: in
/// a region, on a thread that is not the owner, under the user's OpenMP, or in a forked child.
int availableThreads();

/// How many of them can run at the same time. Needs availableThreads() > 1.
int runningThreads();

/// Returns when all chunks are done. They run in the caller's floating-point environment, and
/// raise their exceptions there. Needs availableThreads() > 1.
void runOnTeam(const Region &region);

/// In a chunk of a region that may stop, returns once all earlier chunks are done; anywhere else,
/// at once. It is safe in a signal handler.
void awaitEarlierChunks();

} // namespace quern::runtime
