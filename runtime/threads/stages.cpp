#include "stages.h"

#include "../profile/timers.h"
#include "team.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

namespace quern::runtime {
namespace {

using std::int64_t;

/// Processors fetch lines in pairs.
constexpr int64_t Apart = int64_t{2} * CacheLine;
constexpr int64_t WordsPerLine = CacheLine / sizeof(int64_t);
/// Long blocks are whole vectors.
constexpr int64_t LineGrain = 8;
constexpr int64_t LongBlock = 128;

thread_local Marcher *marcher = nullptr;

/// For 4 or 8 bytes, without a call.
void copyScalar(void *to, const void *from, int64_t bytes) {
  if (bytes == sizeof(int64_t))
    std::memcpy(to, from, sizeof(int64_t));
  else
    std::memcpy(to, from, sizeof(std::int32_t));
}

} // namespace

int64_t Lineup::bytesPerShare(const Phase &phase) {
  return roundUp((1 + (2 * MostBlocks * phase.folds)) * int64_t{sizeof(int64_t)}, Apart);
}

Lineup::Lineup(const Phase &phase, int64_t blocks, int threads, bool isCrowded, char *memory)
    : stages_(phase.stages), blocks_(blocks), blocksPerShare_(divideUp(blocks, threads)),
      shares_(static_cast<int>(divideUp(blocks, blocksPerShare_))), isCrowded_(isCrowded),
      memory_(memory), pitch_(bytesPerShare(phase)) {
  for (int share = 0; share < shares_; ++share)
    new (&progress(share)) std::atomic<int64_t>(0);
}

std::atomic<int64_t> &Lineup::progress(int share) const {
  return *reinterpret_cast<std::atomic<int64_t> *>(memory_ + (share * pitch_));
}

int64_t *Lineup::parts(int share) const {
  return reinterpret_cast<int64_t *>(memory_ + (share * pitch_)) + 1;
}

int64_t Lineup::firstBlock(int share) const {
  return std::clamp<int64_t>(share * blocksPerShare_, 0, blocks_);
}

// NOLINTNEXTLINE(*-member-init): only what will be used is cleared.
Marcher::Marcher(const Lineup &lineup, int share)
    : lineup_(lineup), share_(share), outer_(std::exchange(marcher, this)) {
  std::fill_n(stages_.begin(), lineup.stages_, Stage{});
  std::fill_n(seen_.begin(), lineup.shares_, 0);
}

Marcher::~Marcher() {
  finishStage();
  marcher = outer_;
}

void Marcher::finishStage() {
  if (current_ == nullptr || current_->finished == count_)
    return;
  current_->finished = seen_[share_] = count_;
  lineup_.progress(share_).store(count_, std::memory_order_release);
}

void Marcher::await(int firstShare, int lastShare, int64_t count) {
  for (int share = firstShare; share <= lastShare; ++share) {
    if (seen_[share] >= count)
      continue;
    const profile::Timer<profile::Wait> timer;
    Patience patience(lineup_.isCrowded_);
    while ((seen_[share] = lineup_.progress(share).load(std::memory_order_acquire)) < count)
      if (!patience.pass())
        remindTeam();
  }
}

bool Marcher::enter(int64_t number, StageKind kind) {
  finishStage();
  ++count_;
  current_ = &stages_[number];
  current_->kind = kind;
  return kind != StageKind::Solo || share_ == 0;
}

int64_t Marcher::edge(const Stage &stage, int64_t block) const {
  const Cuts cuts{stage.trips, stage.grain, lineup_.blocks_};
  return stage.first +
         (stage.step * (stage.step > 0 ? cuts.begin(block) : cuts.begin(cuts.chunks - block) - 1));
}

void Marcher::divide(int64_t &first, int64_t &last, int64_t step, int64_t grain) {
  Stage &stage = *current_;
  if (stage.step == 0 || stage.first != first || stage.last != last) {
    // Its earlier runs were divided otherwise, and are about to be forgotten.
    await(0, lineup_.shares_ - 1, stage.finished);
    stage.first = first;
    stage.last = last;
    stage.step = step;
    stage.trips = (step > 0 ? last < first : last > first) ? 0 : ((last - first) / step) + 1;
    stage.grain = std::max(grain, stage.trips >= LongBlock * lineup_.blocks_ ? LineGrain : 1);
    for (int i = 0; i < 4; ++i)
      stage.edges[i] = edge(stage, lineup_.firstBlock(share_ - 1 + i));
  }
  first = stage.edges[1];
  last = stage.edges[2] - std::abs(step);
  if (step < 0)
    std::swap(first, last);
  block_ = lineup_.firstBlock(share_);
  merged_ = 0;
}

void Marcher::follow(int64_t number, int64_t below, int64_t above) {
  const Stage &other = stages_[number];
  int firstShare = 0;
  int lastShare = other.kind == StageKind::Solo ? 0 : lineup_.shares_ - 1;
  if (current_->kind == StageKind::Divided && other.kind == StageKind::Divided) {
    const int64_t low = current_->edges[1] - below;
    const int64_t high = current_->edges[2] - 1 + above;
    firstShare = low >= other.edges[1] ? share_ : low >= other.edges[0] ? share_ - 1 : 0;
    lastShare = high < other.edges[2] ? share_ : high < other.edges[3] ? share_ + 1 : lastShare;
  }
  await(std::max(firstShare, 0), std::min(lastShare, lineup_.shares_ - 1), other.finished);
}

bool Marcher::nextBlock(int64_t &first, int64_t &last) {
  if (block_ == lineup_.firstBlock(share_)) {
    parity_ ^= 1;
    part_ = lineup_.parts(share_) + parity_;
  }
  if (block_ == lineup_.firstBlock(share_ + 1)) {
    finishStage();
    await(0, lineup_.shares_ - 1, count_);
    // The lines that did not come with the progress need not come one after the other.
    const int64_t length = part_ - lineup_.parts(share_);
    for (int share = 0; share < lineup_.shares_; ++share)
      for (int64_t i = WordsPerLine - 1; i < length; i += WordsPerLine)
        __builtin_prefetch(lineup_.parts(share) + i);
    return false;
  }
  first = edge(*current_, block_);
  last = edge(*current_, ++block_) - std::abs(current_->step);
  if (current_->step < 0)
    std::swap(first, last);
  return true;
}

void Marcher::give(const void *part, int64_t bytes) {
  copyScalar(part_, part, bytes);
  part_ += 2;
}

bool Marcher::nextParts() {
  if (merged_ == lineup_.blocks_)
    return false;
  if (merged_ % lineup_.blocksPerShare_ == 0)
    part_ = lineup_.parts(static_cast<int>(merged_ / lineup_.blocksPerShare_)) + parity_;
  ++merged_;
  return true;
}

void Marcher::take(void *part, int64_t bytes) {
  copyScalar(part, part_, bytes);
  part_ += 2;
}

int64_t quern_enter_(const int64_t *stage, const StageKind *kind) {
  return marcher->enter(*stage, *kind) ? 1 : 0;
}

void quern_divide_(const int64_t *stage, int64_t *first, int64_t *last, const int64_t *step,
                   const int64_t *grain) {
  marcher->enter(*stage, StageKind::Divided);
  marcher->divide(*first, *last, *step, *grain);
}

void quern_follow_(const int64_t *stage, const int64_t *below, const int64_t *above) {
  marcher->follow(*stage, *below, *above);
}

int64_t quern_next_block_(int64_t *first, int64_t *last) {
  return marcher->nextBlock(*first, *last) ? 1 : 0;
}

void quern_give_(const void *part, const int64_t *bytes) { marcher->give(part, *bytes); }

int64_t quern_next_parts_() { return marcher->nextParts() ? 1 : 0; }

void quern_take_(void *part, const int64_t *bytes) { marcher->take(part, *bytes); }

} // namespace quern::runtime
