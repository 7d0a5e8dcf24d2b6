// The memory that some iterations of a loop use, from what its launcher has said.
#pragma once

#include "../quern_runtime.h"
#include "ranges.h"

namespace quern::runtime::mpi {

/// In iteration t, the subscript lies from low + lowSlope * t to high + highSlope * t.
struct Span {
  int64_t stride;
  int64_t low;
  int64_t lowSlope;
  int64_t high;
  int64_t highSlope;

  [[nodiscard]] bool moves() const { return lowSlope != 0 || highSlope != 0; }
};

struct Region {
  int64_t address;
  /// It holds all that the whole loop uses.
  Range hull;
  Use use;
  /// The first has the smallest stride, which is that of one element. With none it is the hull.
  std::vector<Span> spans;

  [[nodiscard]] bool writes() const { return use >= Use::Writes; }
  [[nodiscard]] bool moves() const;
  /// Adds what `iterations` may use, and maybe some gaps between. Returns whether they are sure to
  /// write all of that.
  bool add(Range iterations, Ranges &ranges) const;
  /// An address in the middle of what one iteration uses.
  [[nodiscard]] int64_t middle(int64_t iteration) const;
};

/// What a launcher says of its loop.
struct Footprint {
  std::vector<Region> regions;
  /// The addresses of the pointers that the loop reads.
  std::vector<int64_t> pointers;
};

} // namespace quern::runtime::mpi
