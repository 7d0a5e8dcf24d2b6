// Runs a loop that Quern has found as a region of all ranks. Its tables, originals and partial
// results all lie in shared memory, so each thread runs its part as it would in one process.
#pragma once

#include "../../quern_runtime.h"
#include "../../threads/cuts.h"
#include "../memory/memory.h"

#include <memory>

namespace quern::runtime::dsm {

/// Whether the caller is to divide a loop among the ranks.
bool mayDivide(Body site, const LoopShape &shape);

/// Consecutive chunks of a loop, in pieces. These go to the threads in turn, or on real shared
/// memory as the threads come free.
struct Division {
  Division(const void *site, Range chunks, int64_t flags);

  [[nodiscard]] Range chunksOf(int64_t piece) const;
  /// `runOne` is called with the number of each piece. What it captures must lie in shared memory.
  template <typename Run> void run(const Run &runOne, const Needs &needs) {
    context = &runOne;
    runPiece = [](const void *given, int64_t piece) { (*static_cast<const Run *>(given))(piece); };
    runAll(needs);
  }

  const void *site;
  Range chunks;
  int64_t flags;
  int64_t pieces;

private:
  void runAll(const Needs &needs);
  static void takePart(void *given);

  void (*runPiece)(const void *context, int64_t piece) = nullptr;
  const void *context = nullptr;
  /// For each piece, if one may stop the program.
  std::atomic<bool> *done = nullptr;
  std::atomic<std::uint64_t> raised{0};
};

/// What the ranks will use of a loop whose chunks are these cuts of one of its coordinates, as far
/// as its launcher has said.
const Needs &needsOf(const Division &division, const Cuts &cuts, int64_t skipped,
                     int coordinate = 0);

using SharedBlock = std::unique_ptr<char, void (*)(void *)>;

/// It starts a cache line.
SharedBlock sharedBlock(int64_t bytes, bool clears = false);

} // namespace quern::runtime::dsm
