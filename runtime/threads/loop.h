// A loop that is being run: lays out its buffers, and hands its chunks to the body and the merge.
#pragma once

#include "../quern_runtime.h"
#include "cuts.h"
#include "journal.h"
#include "pages.h"

namespace quern::runtime {

class Trial;

/// The chunks that one process runs. It has no padding, for the sake of the mailbox.
struct Share {
  Cuts cuts;
  /// The iterations before those that `cuts` covers.
  std::int64_t skipped = 0;
  std::int64_t first = 0;
  std::int64_t end = cuts.chunks;
  /// 1 if its last chunk is the loop's.
  std::int64_t holdsLast = 1;
};

/// Each thread has one area for its Private, PrivateCopy and Scratch buffers, and each chunk of a
/// round has one for its Partial and Terms buffers.
struct Loop {
  Body body;
  const Argument *arguments;
  std::int64_t count;
  Share share;
  /// Null if it cannot be abandoned.
  Trial *trial = nullptr;
  /// Null if there is nothing to merge.
  Body merge = nullptr;
  /// Null if it keeps no output. Otherwise the area of each chunk starts with its Journal.
  Journal::Replay replay = nullptr;
  std::int64_t privateBytes = 0;
  std::int64_t scratchBytes = 0;
  std::int64_t chunkBytes = 0;

  /// The areas of all its chunks.
  [[nodiscard]] std::int64_t areaBytes() const { return chunkBytes * (share.end - share.first); }
};

LoopShape measure(std::int64_t trips, double work, std::int64_t flags, const Argument *arguments,
                  std::int64_t count);

Loop layOut(Body body, Body merge, const Argument *arguments, std::int64_t count,
            const Share &share, Trial *trial);

/// `memory` has room for the Scratch buffers and the area of one chunk.
void runAlone(const Loop &loop, const Lease &memory);

// These two return false if they ran nothing for lack of memory.
bool runTogether(const Loop &loop, int threads, std::int64_t flags);
/// Merges nothing, but leaves the area of each chunk in `areas`, which starts a cache line.
/// `buffers`, if given, has room for those of a caller that leads no threads.
bool runKeepingAreas(const Loop &loop, std::int64_t flags, char *areas, char *buffers = nullptr);

/// Runs a loop on the threads of all ranks if that pays, and returns whether it has. Only
/// a shared memory's runtime defines this.
[[gnu::weak]] bool runOnRanks(Body body, Body merge, const Argument *arguments, std::int64_t count,
                              const LoopShape &shape, std::int64_t skipped, Trial *trial);

void mergeAreas(const Loop &loop, char *areas);

} // namespace quern::runtime
