// Decides where a chain is cut.
//
//   axis 0 ^   ||\  ranges /\          /\          /||     Each range runs as tiles, from left to
//          |   || \       /  \        /  \        / ||     right. The seams between them follow,
//          +---------------------------------------------  and one more that holds both ends.
#pragma once

#include "../quern_runtime.h"

#include <algorithm>

namespace quern::runtime {

class Seams {
public:
  /// `flags` are LoopFlags. With FixedCuts, the tiles do not depend on `threads`.
  Seams(const Phase &phase, std::int64_t flags, int threads);

  [[nodiscard]] std::int64_t epochs() const { return epochs_; }
  /// The tasks of an epoch are its ranges, and then as many seams.
  [[nodiscard]] std::int64_t ranges() const { return ranges_; }
  [[nodiscard]] bool hasSeams() const {
    return !isWhole_ &&
           (phase_.seam > 0 || phase_.ends > 0 || phase_.axes[1].skew + phase_.axes[2].skew > 0);
  }
  [[nodiscard]] std::int64_t tiles(std::int64_t epoch, std::int64_t task) const;
  [[nodiscard]] std::int64_t mostTiles() const {
    return std::max(tiles(0, 0) + 2, tiles(0, ranges_));
  }
  /// The most rows that a tile uses of a window, in whole vectors if they are elements of lines.
  [[nodiscard]] std::int64_t windowRows() const;
  /// The positions of a range's tiles that use windows: the first, and at most how many.
  [[nodiscard]] std::int64_t firstRow(std::int64_t range) const { return cut(range) + rim_ + 1; }
  [[nodiscard]] std::int64_t chainRows() const { return std::max<std::int64_t>(end_ - begin_, 0); }

  /// The rows that the tiles next to a cut use of a window, and the position of the first. None if
  /// a seam joins the ends, which may use any.
  [[nodiscard]] std::int64_t cutRows() const {
    return phase_.ends > 0 || isWhole_ ? 0 : (2 * rim_) + phase_.halo;
  }
  [[nodiscard]] std::int64_t firstRowAt(std::int64_t number) const {
    return cut(number) - rim_ + 1;
  }
  /// For a tile that is next to a cut, which that is, from 0 to ranges().
  [[nodiscard]] std::int64_t cutOf(std::int64_t task, std::int64_t number) const {
    return task >= ranges_ ? task - ranges_ : number == 0 ? task : task + 1;
  }

  /// Sets the tile's bounds. Returns whether it is so far from the seams that it can use windows.
  bool locate(std::int64_t epoch, std::int64_t task, std::int64_t number, Tile &tile) const;

  /// How many tiles a sample may have. They are apart, and need nothing from any other.
  [[nodiscard]] std::int64_t sampleTiles() const;
  void locateSample(std::int64_t number, Tile &tile) const;

private:
  [[nodiscard]] std::int64_t cut(std::int64_t number) const;
  [[nodiscard]] std::int64_t stepsOf(std::int64_t epoch) const;
  [[nodiscard]] std::int64_t stages() const {
    return phase_.axes[3].last - phase_.axes[3].first + 1;
  }

  const Phase &phase_;
  std::int64_t steps_ = 1;
  std::int64_t epochs_ = 0;
  std::int64_t ranges_ = 1;
  std::int64_t side_ = 1;
  /// The side of the first tile of a range and of the last.
  std::int64_t rim_ = 1;
  std::int64_t sampleSide_ = 1;
  /// The first cut and the last.
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
  /// It is too short to cut, and runs as one tile.
  bool isWhole_ = false;
};

} // namespace quern::runtime
