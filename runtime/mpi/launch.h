// A loop, as its launcher hands it over.
#pragma once

#include "../threads/cuts.h"
#include "regions.h"

namespace quern::runtime::mpi {

struct Launch {
  Body body;
  Body merge;
  const Argument *arguments;
  int64_t count;
  /// Its `trips` are the points along the first coordinate.
  LoopShape shape;
  /// For a nest, its phases, the coordinates of its point (0, 0), and the points along the second.
  std::vector<Phase> phases;
  std::array<int64_t, 2> origin{};
  int64_t breadth = 1;
  /// See quern_spread_.
  double leastWork = 0;

  /// Whether dependences cross the first coordinate, or with DividedToo the second.
  [[nodiscard]] bool isOrdered(AxisFlag coordinate) const;
  /// The chunks of which ranks get whole ones, along that.
  [[nodiscard]] Cuts cutsAlong(AxisFlag coordinate) const;
};

// Each runtime for ranks defines these.

/// What the calling launcher is to fill in, or null.
Footprint *footprintInHand();
/// Runs the loop on the ranks if that pays, and otherwise by `runHere`. Returns as quern_spread_.
int64_t spread(Launch &launch, const std::function<int64_t()> &runHere);

} // namespace quern::runtime::mpi
