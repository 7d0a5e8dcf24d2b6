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
};

/// What the calling launcher is to fill in, or null. Each runtime for ranks defines this.
Footprint *footprintInHand();

} // namespace quern::runtime::mpi
