#include "cuts.h"

#include "../quern_runtime.h"
#include "team.h"

#include <algorithm>
#include <array>

namespace quern::runtime {
namespace {

using std::int64_t;

constexpr int64_t MiB = int64_t{1} << 20;

/// The work that is worth one more thread.
constexpr int64_t ThreadWork = 1000;
/// The work that is worth one more chunk for a thread, and the most chunks that it gets.
constexpr int64_t EvenChunkWork = 50'000;
constexpr int64_t EvenChunksPerThread = 16;
constexpr int64_t UnevenChunkWork = 4000;
constexpr int64_t UnevenChunksPerThread = 64;

/// Filling and merging a partial result costs about one operation a byte, and this much for
/// fetching it from another processor.
constexpr int64_t MergeWork = 384;
/// A chunk that is there only for balance does at least this many times the work of its merge.
constexpr int64_t WorkPerMergeWork = 16;
/// Copies and terms stream through the cache.
constexpr int64_t StreamedBytesPerOperation = 4;

/// The counts of fixed chunks, which the usual thread counts divide.
constexpr std::array<int64_t, 9> FixedCounts{2, 4, 6, 12, 24, 48, 96, 192, 384};
constexpr int64_t ForcedFixedCount = 48;

/// Limits on all buffers of a round together, which two chunks may always exceed: for chunks that
/// are there for balance, for fixed chunks, and for one chunk a thread.
constexpr int64_t SpareChunksBytes = 16 * MiB;
constexpr int64_t FixedChunksBytes = 256 * MiB;
constexpr int64_t ThreadChunksBytes = 2048 * MiB;
/// The terms of a round should still be in the cache when they are merged.
constexpr int64_t RoundTermBytes = 2 * MiB;
constexpr int64_t MinRoundTrips = 1024;
/// Kept output appears after each round: about ten times a second, if iterations are short.
constexpr int64_t RoundOutputWork = 400'000'000;
constexpr int64_t MinOutputTrips = 256;
/// Keeps the products in Cuts::begin from overflowing.
constexpr int64_t MaxChunks = int64_t{1} << 31;

constexpr int64_t StripGrain = 8;
constexpr int64_t LongStrip = 256;
/// Keeps chunks of a loop over elements off each other's cache lines.
constexpr int64_t LineGrain = 16;

bool has(const LoopShape &loop, LoopFlag flag) { return (loop.flags & flag) != 0; }

int64_t chunksThatFit(const LoopShape &loop, int64_t bytes) {
  return loop.partialBytes == 0 ? MaxChunks : std::max<int64_t>(bytes / loop.partialBytes, 2);
}

/// The most chunks whose merges stay a small part of `work`.
int64_t chunksWithCheapMerges(const LoopShape &loop, int64_t work) {
  return work / (WorkPerMergeWork * (MergeWork + loop.partialBytes));
}

int64_t fixedChunks(const LoopShape &loop, int64_t work) {
  const int64_t wanted =
      std::max(chunksWithCheapMerges(loop, work), has(loop, Forced) ? ForcedFixedCount : 0);
  const int64_t limit = std::min(wanted, chunksThatFit(loop, FixedChunksBytes));
  int64_t chunks = FixedCounts.front();
  for (const int64_t count : FixedCounts)
    if (count <= limit)
      chunks = count;
  return chunks;
}

int64_t usefulThreads(const LoopShape &loop, int64_t work, int64_t threads) {
  threads = std::min(threads, chunksThatFit(loop, ThreadChunksBytes));
  if (has(loop, Forced))
    return threads;
  threads = std::min(threads, std::max<int64_t>(work / ThreadWork, 2));
  // The time is work / threads + threads * merge, which is least where the two are equal.
  while (threads > 2 && threads * threads * loop.partialBytes > work)
    --threads;
  return threads;
}

int64_t teamChunks(const LoopShape &loop, int64_t work, int64_t available) {
  if (available == 1)
    return 1;
  const int64_t threads = usefulThreads(loop, work, available);
  int64_t chunks = has(loop, Uneven)
                       ? std::min(work / UnevenChunkWork, threads * UnevenChunksPerThread)
                       : std::min(work / EvenChunkWork, threads * EvenChunksPerThread);
  if (loop.partialBytes > 0)
    chunks = std::min(
        {chunks, chunksWithCheapMerges(loop, work), chunksThatFit(loop, SpareChunksBytes)});
  chunks = std::min<int64_t>(chunks, MaxRegionChunks);
  return chunks < 2 * threads ? threads : chunks / threads * threads;
}

int64_t roundsFor(const LoopShape &loop) {
  const int64_t forOutput =
      loop.keepsOutput ? std::min(loop.work / RoundOutputWork, loop.trips / MinOutputTrips) : 0;
  if (loop.termBytes == 0)
    return std::max<int64_t>(forOutput, 1);
  const int64_t least = std::clamp<int64_t>(FixedChunksBytes / loop.termBytes, 2, MinRoundTrips);
  return std::max(forOutput,
                  divideUp(loop.trips, std::max(RoundTermBytes / loop.termBytes, least)));
}

} // namespace

int64_t Cuts::begin(int64_t chunk) const {
  if (chunk == 0 || chunk == chunks)
    return chunk == 0 ? 0 : trips;
  const int64_t grains = divideUp(trips, grain);
  return ((grains / chunks * chunk) + (grains % chunks * chunk / chunks)) * grain;
}

int64_t Cuts::longest() const {
  return chunks == 1 ? trips : divideUp(divideUp(trips, grain), chunks) * grain;
}

bool paysForBuffers(const LoopShape &loop) {
  int64_t termBytes = 0;
  if (__builtin_mul_overflow(loop.termBytes, loop.trips, &termBytes))
    return has(loop, Forced);
  const int64_t cost = (loop.copiedBytes / StreamedBytesPerOperation) +
                       (termBytes / StreamedBytesPerOperation) + (2 * loop.partialBytes) +
                       loop.savedBytes;
  return has(loop, Forced) || cost <= loop.work / 2;
}

int64_t leastGrain(const LoopShape &loop) {
  return has(loop, VectorCuts) ? VectorGrain : has(loop, Strips) ? StripGrain : 1;
}

Cuts chooseCuts(const LoopShape &loop, int threads) {
  if (threads == 1 && !has(loop, FixedCuts) && loop.termBytes == 0)
    return {loop.trips};
  const int64_t rounds = roundsFor(loop);
  const int64_t work = loop.work / rounds;
  int64_t perRound =
      has(loop, FixedCuts) ? fixedChunks(loop, work) : teamChunks(loop, work, threads);
  if (has(loop, LongStrips))
    perRound = std::min(perRound, roundUp(std::max<int64_t>(loop.trips / LongStrip, 1),
                                          has(loop, FixedCuts) ? AssumedThreads : threads));
  const int64_t wanted = std::min(std::min(rounds, MaxChunks) * perRound, MaxChunks);

  const bool isLong = loop.trips >= wanted * LineGrain * LineGrain;
  Cuts cuts{loop.trips, std::max(leastGrain(loop), isLong ? LineGrain : 1)};
  cuts.chunks = std::min(wanted, divideUp(loop.trips, cuts.grain));
  cuts.chunksPerRound = divideUp(cuts.chunks, rounds);
  return cuts;
}

} // namespace quern::runtime
