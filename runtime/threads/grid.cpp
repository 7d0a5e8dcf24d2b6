#include "grid.h"

#include <algorithm>
#include <utility>

namespace quern::runtime {
namespace {

using std::int64_t;

/// Rows differ in work, and the last ones leave threads idle.
constexpr int64_t RowsPerThread = 4;
/// Only to give each thread a few rows is a contiguous side cut nearer to its least than this.
constexpr int64_t LeastRunRatio = 4;
constexpr int64_t MostRows = 1 << 14;
constexpr int64_t MostTilesPerEpoch = 1 << 20;
/// Makes the cost of starting a tile, and of telling the next row, small beside the tile.
constexpr int64_t LeastTileWork = 15'000;
/// A thread must also fetch its data from the cache of the one that last used it.
constexpr int64_t LeastThreadWork = 30'000;
/// A row starts one step after the row before it, so a pipeline fills only if it has many steps.
constexpr int64_t StepsPerThread = 16;
/// How many times an epoch moves a skewed axis past its own length.
constexpr int64_t SweepsPerEpoch = 2;
constexpr int64_t SmallestSide = 8;
// A forced nest gets tiles so small that every size of problem meets their edges.
constexpr int64_t ForcedPieces = 3;
constexpr int64_t ForcedSmallestSide = 2;

} // namespace

Grid::Grid(const Phase &phase, int64_t flags, int threads) : phase_(phase) {
  for (int axis = 0; axis < phase.rank; ++axis)
    if (extent(axis) <= 0)
      return;
  chooseSides(flags, (flags & FixedCuts) != 0 ? AssumedThreads : threads);

  // An axis that is not cut stays whole, however far it drifts.
  for (int number = 1; number < phase.rank; ++number)
    if (Axis &axis = phase_.axes[number]; axis.skew > 0 && sides_[number] >= extent(number)) {
      axis.first += axis.skew * phase.axes[0].first;
      axis.last += std::exchange(axis.skew, 0) * phase.axes[0].last;
      sides_[number] = extent(number);
    }

  int64_t length = extent(0);
  for (int axis = 1; axis < phase.rank; ++axis)
    if (const int64_t skew = phase_.axes[axis].skew; skew > 0)
      length = std::min(length, divideUp(SweepsPerEpoch * extent(axis), skew));
  counts_[0] = divideUp(length, sides_[0]);
  for (int axis = static_cast<int>(phase.rank) - 1; axis > 0; --axis) {
    const int64_t drift = phase_.axes[axis].skew * (counts_[0] * sides_[0] - 1);
    counts_[axis] = divideUp(extent(axis) + drift, sides_[axis]);
    strides_[axis] = rows_;
    rows_ *= counts_[axis];
  }
  counts_[0] = std::clamp<int64_t>(MostTilesPerEpoch / rows_, 1, counts_[0]);
  epochs_ = divideUp(extent(0), counts_[0] * sides_[0]);
}

void Grid::chooseSides(int64_t flags, int threads) {
  const bool forced = (flags & Forced) != 0;
  Coordinates pieces{};
  int64_t rows = 1;
  for (int axis = 0; axis < phase_.rank; ++axis) {
    pieces[axis] =
        std::max(divideUp(extent(axis), phase_.axes[axis].most), forced ? ForcedPieces : 1);
    rows *= axis > 0 ? pieces[axis] : 1;
  }
  threads = static_cast<int>(std::clamp<int64_t>(phase_.work / LeastThreadWork, 1, threads));
  const int64_t forThreads = threads > 1 ? RowsPerThread * threads : 1;
  const int64_t wanted = std::min(std::max(forThreads, phase_.bytes / phase_.room), MostRows);
  // A few rows that the threads cannot share evenly would leave some of them idle at the end.
  while (rows < wanted || (rows < 2 * forThreads && rows % threads != 0)) {
    // The axis whose sides are furthest above their least.
    int best = 0;
    int64_t bestRatio = 0;
    for (int axis = 1; axis < phase_.rank; ++axis)
      if (const int64_t ratio = extent(axis) / (pieces[axis] + 1) / phase_.axes[axis].least;
          ratio > bestRatio) {
        best = axis;
        bestRatio = ratio;
      }
    const bool shortensRuns =
        (phase_.axes[best].flags & Contiguous) != 0 && bestRatio < LeastRunRatio;
    if (best == 0 || (shortensRuns && 2 * rows >= forThreads))
      break;
    rows += rows / pieces[best]++;
  }
  const int64_t affordable =
      std::min(phase_.work / rows / LeastTileWork, extent(0) / phase_.axes[0].least);
  // A step moves a skewed row on, and so adds to what it keeps in the cache.
  const bool drifts = std::any_of(phase_.axes + 1, phase_.axes + phase_.rank,
                                  [](const Axis &axis) { return axis.skew > 0; });
  pieces[0] = std::max(
      pieces[0], drifts ? affordable
                        : std::min(affordable, StepsPerThread * std::max(threads, AssumedThreads)));
  for (int axis = 0; axis < phase_.rank; ++axis)
    sides_[axis] =
        roundUp(divideUp(extent(axis), pieces[axis]), forced ? 1 : phase_.axes[axis].grain);
}

int64_t Grid::extent(int axis) const {
  return phase_.axes[axis].last - phase_.axes[axis].first + 1;
}

int64_t Grid::position(int64_t row, int axis) const { return row / strides_[axis] % counts_[axis]; }

int64_t Grid::startOf(int64_t epoch) const {
  return phase_.axes[0].first + (epoch * counts_[0] * sides_[0]);
}

Steps Grid::activeSteps(int64_t epoch, int64_t row) const {
  // Coordinates on axis 0, from the start of the epoch.
  int64_t first = 0;
  int64_t last = std::min(counts_[0] * sides_[0] - 1, phase_.axes[0].last - startOf(epoch));
  for (int axis = 1; axis < phase_.rank; ++axis)
    if (const int64_t skew = phase_.axes[axis].skew; skew > 0) {
      const int64_t low = position(row, axis) * sides_[axis];
      first = std::max(first, divideUp(low - extent(axis) + 1, skew));
      last = std::min(last, (low + sides_[axis] - 1) / skew);
    }
  return first > last ? Steps{} : Steps{first / sides_[0], (last / sides_[0]) + 1};
}

void Grid::locate(int64_t epoch, int64_t row, int64_t step, Tile &tile) const {
  const int64_t start = startOf(epoch);
  tile.low[0] = start + step * sides_[0];
  tile.high[0] = std::min(tile.low[0] + sides_[0] - 1, phase_.axes[0].last);
  for (int axis = 1; axis < phase_.rank; ++axis) {
    const Axis &along = phase_.axes[axis];
    tile.low[axis] = along.first + along.skew * start + position(row, axis) * sides_[axis];
    tile.high[axis] =
        std::min(tile.low[axis] + sides_[axis] - 1, along.last + (along.skew * tile.high[0]));
  }
}

int64_t Grid::before(int64_t row, int axis) const {
  const bool follows = (phase_.axes[axis].flags & Independent) == 0 && position(row, axis) > 0;
  return follows ? row - strides_[axis] : -1;
}

int64_t Grid::wavefront(int64_t row) const {
  int64_t sum = 0;
  for (int axis = 1; axis < phase_.rank; ++axis)
    sum += (phase_.axes[axis].flags & Independent) == 0 ? position(row, axis) : 0;
  return sum;
}

bool halve(const Phase &phase, int64_t flags, Tile &tile, Tile &rest) {
  const int64_t smallest = (flags & Forced) != 0 ? ForcedSmallestSide : SmallestSide;
  int longest = -1;
  int64_t side = smallest;
  for (int axis = 0; axis < phase.rank; ++axis)
    if ((phase.axes[axis].flags & Splits) != 0 && tile.high[axis] - tile.low[axis] >= side) {
      longest = axis;
      side = tile.high[axis] - tile.low[axis] + 1;
    }
  if (longest < 0)
    return false;
  const int64_t grain = side > phase.axes[longest].grain ? phase.axes[longest].grain : 1;
  const int64_t unit = std::max(grain, smallest);
  rest = tile;
  rest.low[longest] += std::max<int64_t>(divideUp(side, unit) / 2, 1) * unit;
  tile.high[longest] = rest.low[longest] - 1;
  return true;
}

} // namespace quern::runtime
