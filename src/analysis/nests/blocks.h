// Which tiles hold a plain block of one update, whose instances can be reordered at will but for
// those that update one element.
//
//   do i; do j = i, n; do k = 1, i - 1          A tile is such a block if all its k are less than
//     a(i, j) = a(i, j) - a(i, k) * a(k, j)     all its i, and those at most all its j. Then it has
//                                               no gaps, and reads nothing that it writes.
#pragma once

#include "analysis/nests/partition.h"

namespace quern::analysis {

/// One side of a tile, as atoms of depth 0, and bounds that it keeps within.
struct Side {
  const Positions *positions = nullptr;
  Poly low;
  Poly high;
  Poly first;
  Poly last;
};

/// Logical values, in terms of the sides.
struct BlockTests {
  /// True only where the tile is a block.
  Poly isBlock;
  /// True wherever the tile holds an instance of the unit.
  Poly isOccupied;
};

/// The unit must be one assignment, whose target stays put along `depth`. Each of its coordinates
/// must be, up to a sign and a shift, its position on one of the sides.
BlockTests findBlockTests(Nest &nest, UnitId id, std::size_t depth, const std::vector<Side> &sides);

} // namespace quern::analysis
