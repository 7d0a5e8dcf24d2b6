// The memory that some iterations of a loop use, from what its launcher has said.
#pragma once

#include "../quern_runtime.h"
#include "ranges.h"

#include <array>

namespace quern::runtime::mpi {

/// Some points of a nest, along each of its two coordinates. A loop has one point along the second.
using Block = std::array<Range, 2>;

inline bool isEmpty(const Block &block) { return block[0].empty() || block[1].empty(); }
inline double sizeOf(const Block &block) {
  return isEmpty(block)
             ? 0
             : static_cast<double>(block[0].size()) * static_cast<double>(block[1].size());
}

/// At the point t, the subscript lies from low + lowSlope . t to high + highSlope . t. It has no
/// padding, since a plan is found by its bytes.
struct Span {
  int64_t stride;
  int64_t low;
  int64_t high;
  std::array<int64_t, 2> lowSlope;
  std::array<int64_t, 2> highSlope;
  /// It keeps to these in any case.
  Range limits{-Everything.end, Everything.end};
  /// See quern_through_. With a `factor` of 0 there is no source.
  int64_t source = 0;
  int64_t factor = 0;
  int64_t isGather = 0;

  [[nodiscard]] bool movesAlong(int coordinate) const {
    return lowSlope[coordinate] != 0 || highSlope[coordinate] != 0;
  }
};

struct Region {
  int64_t address;
  /// It holds all that the whole loop uses.
  Range hull;
  Use use;
  /// The first has the smallest stride, which is that of one element. With none it is the hull.
  /// The last may have strides of 0, and then only tell which points use it at all.
  std::vector<Span> spans;
  /// It was found behind pointers, so the C library may keep its own data between its rows.
  bool isRows = false;

  [[nodiscard]] bool writes() const { return use >= Use::Writes && use != Use::Indexes; }
  /// How far in memory it moves from one point to the next, if no index array has a say.
  [[nodiscard]] int64_t drift(int coordinate) const;
  /// An address in the middle of what one point uses, likewise.
  [[nodiscard]] int64_t middle(std::array<int64_t, 2> point) const;
};

/// What one block uses. All are normalized.
struct Usage {
  /// What it must hold beforehand.
  Ranges reads;
  Ranges writes;
  /// What it both reads and writes.
  Ranges updates;
};

/// What a launcher says of its loop.
struct Footprint {
  std::vector<Region> regions;
  /// The pointers that the loop reads.
  Ranges pointers;
  /// All the points.
  Block domain;
  /// The loop may be undone.
  bool mayStop = false;
  /// Gives the integers in some bytes of a region that Indexes, or nothing if they are not known.
  std::function<const Ranges *(const Region &, Range)> valuesIn;

  /// Makes ordinary regions of those behind arrays of pointers, and adds the pointers. Returns
  /// false if some rows are not evenly spaced. It may fault.
  bool followRows();
  [[nodiscard]] Usage usage(const Block &block) const;
  /// The region that has most say in where a point should run along a coordinate, or null.
  [[nodiscard]] const Region *mainRegion(int along) const;
};

} // namespace quern::runtime::mpi
