// Decides where a phase of a nest is cut into tiles.
//
//   axis 1 ^   row 2      . # # #       Each # is a tile, and each line a row of them. The axis is
//          |   row 1    # # # # .       skewed, so a row has points only in some of the steps along
//          |   row 0    # # . . .       axis 0. An epoch has few enough steps that most of its rows
//          +----------> axis 0          have points in many of them.
#pragma once

#include "../quern_runtime.h"
#include "cuts.h"

#include <array>

namespace quern::runtime {

using Coordinates = std::array<std::int64_t, MaxAxes>;

/// From `begin` to before `end`.
struct Steps {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

class Grid {
public:
  /// `flags` are LoopFlags. With FixedCuts, the tiles do not depend on `threads`.
  Grid(const Phase &phase, std::int64_t flags, int threads);

  /// 0 if the phase has no points.
  [[nodiscard]] std::int64_t epochs() const { return epochs_; }
  /// Of each epoch.
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t steps() const { return counts_[0]; }

  /// The steps in which a row may have points.
  [[nodiscard]] Steps activeSteps(std::int64_t epoch, std::int64_t row) const;
  /// Sets the tile's bounds.
  void locate(std::int64_t epoch, std::int64_t row, std::int64_t step, Tile &tile) const;
  /// The row that `row` must follow along an axis, or -1.
  [[nodiscard]] std::int64_t before(std::int64_t row, int axis) const;
  /// A row follows only those on earlier wavefronts.
  [[nodiscard]] std::int64_t wavefront(std::int64_t row) const;

private:
  void chooseSides(std::int64_t flags, int threads);
  [[nodiscard]] std::int64_t extent(int axis) const;
  [[nodiscard]] std::int64_t position(std::int64_t row, int axis) const;
  [[nodiscard]] std::int64_t startOf(std::int64_t epoch) const;

  Phase phase_;
  Coordinates sides_{};
  /// The tiles of an epoch along each axis, and how far apart their rows' numbers are.
  Coordinates counts_{};
  Coordinates strides_{};
  std::int64_t rows_ = 1;
  std::int64_t epochs_ = 0;
};

/// Cuts `tile` along one of the axes that split, and leaves the later part in `rest`. Returns false
/// if it is too small for that.
bool halve(const Phase &phase, std::int64_t flags, Tile &tile, Tile &rest);

} // namespace quern::runtime
