// How the threads of a lockstep loop divide its stages, and wait for each other.
//
// They all pass the same stages in the same order, and each shows on a line of its own how many it
// has finished. To follow a stage is to wait until the threads that hold the iterations in question
// have finished its latest run: none, the neighbours, or all.
#pragma once

#include "../quern_runtime.h"
#include "cuts.h"
#include "machine.h"

#include <array>
#include <atomic>

namespace quern::runtime {

inline constexpr std::int64_t MostBlocks = 96;

/// What the threads have in common. Each loop is cut into blocks, of which a share is a run.
class Lineup {
public:
  static std::int64_t bytesPerShare(const Phase &phase);

  /// Takes no more of the `threads` than shorten the longest share.
  Lineup(const Phase &phase, std::int64_t blocks, int threads, bool isCrowded, char *memory);

  [[nodiscard]] int shares() const { return shares_; }

private:
  friend class Marcher;

  [[nodiscard]] std::atomic<std::int64_t> &progress(int share) const;
  /// They follow the progress, so that a few arrive on its line.
  [[nodiscard]] std::int64_t *parts(int share) const;
  [[nodiscard]] std::int64_t firstBlock(int share) const;

  std::int64_t stages_;
  std::int64_t blocks_;
  std::int64_t blocksPerShare_;
  int shares_;
  bool isCrowded_;
  char *memory_;
  std::int64_t pitch_;
};

/// One thread's way through the stages. While it lives, it serves that thread's calls of the
/// functions that quern_runtime.h lists for lockstep.
class Marcher {
public:
  Marcher(const Lineup &lineup, int share);
  ~Marcher();
  Marcher(const Marcher &) = delete;
  Marcher &operator=(const Marcher &) = delete;

  bool enter(std::int64_t number, StageKind kind);
  void divide(std::int64_t &first, std::int64_t &last, std::int64_t step, std::int64_t grain);
  void follow(std::int64_t number, std::int64_t below, std::int64_t above);
  bool nextBlock(std::int64_t &first, std::int64_t &last);
  void give(const void *part, std::int64_t bytes);
  bool nextParts();
  void take(void *part, std::int64_t bytes);

private:
  struct Stage {
    /// The count of stages at the end of its latest run, or 0.
    std::int64_t finished;
    StageKind kind;
    /// For a loop: its bounds, which the rest follows from.
    std::int64_t first;
    std::int64_t last;
    std::int64_t step;
    std::int64_t trips;
    std::int64_t grain;
    /// The least indices of the share below, of this one and of the next two.
    std::array<std::int64_t, 4> edges;
  };

  /// The least index of a block.
  [[nodiscard]] std::int64_t edge(const Stage &stage, std::int64_t block) const;
  void finishStage();
  void await(int firstShare, int lastShare, std::int64_t count);

  const Lineup lineup_;
  const int share_;
  Marcher *const outer_;
  std::int64_t count_ = 0;
  Stage *current_ = nullptr;
  /// Of the current stage: the next block to run, and to merge.
  std::int64_t block_ = 0;
  std::int64_t merged_ = 0;
  std::int64_t *part_ = nullptr;
  /// Two stages that fold use different places, so that nobody need wait for the merge.
  std::int64_t parity_ = 0;
  std::array<Stage, MaxStages> stages_;
  /// The progress that it has seen of each share.
  std::array<std::int64_t, MostBlocks> seen_;
};

} // namespace quern::runtime
