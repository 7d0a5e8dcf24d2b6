#include "seams.h"

#include "cuts.h"

#include <array>

namespace quern::runtime {
namespace {

using std::int64_t;

constexpr int64_t RangesPerThread = 2;
/// A range is at least this many times as long as a seam is wide.
constexpr int64_t SeamsPerRange = 6;
constexpr int64_t MostSteps = 64;
/// Where the cache holds fewer rows than this, tiles aim for the next level, which is that much
/// larger.
constexpr int64_t FewRows = 16;
constexpr int64_t NextCache = 8;
constexpr int64_t Everywhere = int64_t{1} << 50;
constexpr int64_t ForcedSize = 3;
constexpr int64_t ForcedTiles = 24;
/// Where a sample's tiles lie, in eighths of the chain. Together they are a small part of it.
constexpr std::array<int64_t, 7> SampledEighths{4, 2, 6, 1, 7, 3, 5};
constexpr int64_t RowsPerSampled = 32;

} // namespace

Seams::Seams(const Phase &phase, int64_t flags, int threads) : phase_(phase) {
  const Axis &time = phase.axes[0];
  const Axis &rising = phase.axes[1];
  const Axis &falling = phase.axes[2];
  const int64_t extent = rising.last - rising.first + 1;
  const int64_t slope = rising.skew + falling.skew;
  const bool forced = (flags & Forced) != 0;
  const int64_t team = (flags & FixedCuts) != 0 ? AssumedThreads : threads;
  // A seam across the lines of its arrays costs as much as a whole tile.
  const int64_t each = (rising.flags & Contiguous) != 0 || team == 1 ? 1 : RangesPerThread;
  const int64_t wanted = forced ? ForcedSize : each * team;

  int64_t rows = phase.room / std::max<int64_t>(phase.bytes / std::max<int64_t>(extent, 1), 1);
  rows *= rows < std::max(FewRows * (slope > 0 ? 2 : 0), 2 * (phase.halo + 1)) ? NextCache : 1;
  const int64_t drift = std::min(rows * 3 / 4 / std::max<int64_t>(rising.skew, 1),
                                 extent / wanted / SeamsPerRange / std::max<int64_t>(slope, 1));
  steps_ = std::clamp<int64_t>(forced ? ForcedSize : drift, 1,
                               std::clamp<int64_t>(time.last - time.first + 1, 1, MostSteps));
  epochs_ = divideUp(time.last - time.first + 1, steps_);
  side_ =
      forced
          ? std::max(ForcedSize, extent / ForcedTiles)
          : roundUp(std::max({rows - (rising.skew * (steps_ - 1)), rising.least, 4 * phase.halo}),
                    rising.grain);

  rim_ = phase.seam + slope * (steps_ - 1) + phase.halo + 1;
  begin_ = phase.ends > 0 ? phase.ends - falling.last - 1
                          : -falling.last - (falling.skew * (steps_ - 1)) - 1;
  end_ = phase.ends > 0 ? rising.last - phase.ends : rising.last + (rising.skew * (steps_ - 1));
  isWhole_ = end_ - begin_ <= 2 * rim_;
  ranges_ = std::clamp<int64_t>((end_ - begin_) / (forced ? (2 * rim_) + 1 : SeamsPerRange * rim_),
                                1, wanted);
  // Where errors are smooth, few rows tell as much as many.
  sampleSide_ = phase.seam + std::max(rising.grain, extent / (RowsPerSampled * 8));
}

int64_t Seams::sampleTiles() const {
  const int64_t room = (end_ - begin_) / sampleSide_;
  return room < 2 ? 0 : std::clamp<int64_t>(room / RowsPerSampled, 1, SampledEighths.size());
}

void Seams::locateSample(int64_t number, Tile &tile) const {
  std::fill(tile.low, tile.low + MaxAxes, -Everywhere);
  std::fill(tile.high, tile.high + MaxAxes, Everywhere);
  const int64_t start = begin_ + ((end_ - begin_) * SampledEighths[number] / 8);
  tile.high[1] = start + sampleSide_;
  tile.high[2] = -start - 1;
  tile.high[3] = phase_.sampled - 1;
}

int64_t Seams::cut(int64_t number) const { return begin_ + ((end_ - begin_) * number / ranges_); }

int64_t Seams::windowRows() const {
  constexpr int64_t Lanes = 4;
  return roundUp(side_ + phase_.halo, (phase_.axes[1].flags & Contiguous) != 0 ? Lanes : 1);
}

int64_t Seams::stepsOf(int64_t epoch) const {
  return std::min(steps_, phase_.axes[0].last - phase_.axes[0].first + 1 - (epoch * steps_));
}

int64_t Seams::tiles(int64_t epoch, int64_t task) const {
  if (isWhole_)
    return task == 0 ? 1 : 0;
  if (task < ranges_)
    return divideUp(cut(task + 1) - cut(task) - (2 * rim_), side_) + 2;
  return !hasSeams() ? 0 : task > ranges_ ? 1 : phase_.ends > 0 ? 2 * stepsOf(epoch) * stages() : 0;
}

bool Seams::locate(int64_t epoch, int64_t task, int64_t number, Tile &tile) const {
  std::fill(tile.low, tile.low + MaxAxes, -Everywhere);
  std::fill(tile.high, tile.high + MaxAxes, Everywhere);
  const int64_t start = phase_.axes[0].first + (epoch * steps_);
  tile.low[0] = start;
  tile.high[0] = start + stepsOf(epoch) - 1;
  if (isWhole_)
    return false;
  // Left of a cut, a point is at most the one on axis 1; right of it, at most the other on axis 2.
  const auto leftOf = [&](int64_t cut) { return cut + (phase_.axes[1].skew * start); };
  const auto rightOf = [&](int64_t cut) { return -cut - 1 + (phase_.axes[2].skew * start); };

  if (task < ranges_) {
    const int64_t last = tiles(epoch, task) - 1;
    const auto edge = [&](int64_t after) {
      return leftOf(after < 0 ? cut(task)
                    : after < last
                        ? std::min(cut(task) + rim_ + (after * side_), cut(task + 1) - rim_)
                        : cut(task + 1));
    };
    tile.low[1] = edge(number - 1) + 1;
    tile.high[1] = edge(number);
    tile.high[2] = rightOf(cut(task));
    return number > 0 && number < last;
  }
  const int64_t seam = task - ranges_;
  if (seam == 0) {
    tile.low[0] = tile.high[0] = start + number / 2 / stages();
    tile.low[3] = tile.high[3] = phase_.axes[3].first + number / 2 % stages();
  }
  if (seam == 0 && number % 2 == 1) {
    tile.low[1] = leftOf(end_) + 1;
    return false;
  }
  if (seam > 0)
    tile.low[1] = leftOf(cut(seam)) + 1;
  tile.high[1] = leftOf(end_);
  tile.low[2] = rightOf(cut(seam)) + 1;
  return false;
}

} // namespace quern::runtime
