// One run of one loop on the ranks, as the leader directs it.
#pragma once

#include "placement.h"

namespace quern::runtime::mpi {

/// A loop, as its launcher hands it over.
struct Launch {
  Body body;
  Body merge;
  const Argument *arguments;
  int64_t count;
  LoopShape shape;
  /// For a nest, its phases, and the first index of its outermost loop.
  std::vector<Phase> phases;
  int64_t lower = 0;
};

class Spread {
public:
  Spread(Leader &leader, const Launch &launch, Footprint &footprint);

  /// Decides where it runs. Returns false if that is on the leader alone.
  bool plan(double leastWork);
  /// Returns false if it ran nothing for lack of memory, or if it was abandoned and undone.
  bool run();
  /// Learns from `trips` iterations that the leader has run since `start`.
  void time(double start, int64_t trips);

private:
  [[nodiscard]] Range iterations(int rank) const;
  [[nodiscard]] Share shareOf(int rank) const;
  [[nodiscard]] Loop loopOf(int rank) const;
  void writeOrders();
  void moveData();
  bool collect(Reply own, char *results);
  void merge(char *results) const;

  Leader &leader;
  const Launch &launch;
  Footprint &footprint;
  Cuts cuts;
  Cause cause;
  /// The seconds that one thread takes for one operation.
  double *pace = nullptr;
  /// Those of the arrays that it uses.
  Ranges pages;
  Placement placement;
  /// One for each rank.
  std::vector<Order> orders;
  /// Where the results of each start, and where all end.
  std::vector<int64_t> resultsAt;
};

} // namespace quern::runtime::mpi
