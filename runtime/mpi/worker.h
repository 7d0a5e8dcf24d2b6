// Runs one rank's share of a loop, on the leader as on a follower.
#pragma once

#include "order.h"

namespace quern::runtime::mpi {

class Worker {
public:
  /// `memory` is where this rank has the leader's.
  explicit Worker(const Space &memory) : memory(memory) {}

  /// Leaves the areas of its chunks in `areas`. An iteration that would report an error abandons
  /// the run instead, for the leader to run the loop again in order.
  Reply run(Order &order, char *areas);
  /// Puts back what the last order said to save.
  void undo();

private:
  const Space &memory;
  Ranges saved;
  std::vector<char> copies;
};

} // namespace quern::runtime::mpi
