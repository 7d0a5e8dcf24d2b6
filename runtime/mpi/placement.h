// Decides which rank runs which points of a loop or a nest.
//
// The candidates are equal shares along either coordinate or along both; each point where its data
// already is; and all on the leader. The quickest is taken. The best equal shares are also taken
// once the time lost for want of them has reached what it costs to move the data, since that may
// serve all later loops.
#pragma once

#include "leader.h"

namespace quern::runtime::mpi {

/// What one rank does.
struct Part : Usage {
  /// Of the Cuts along each coordinate.
  Block chunks{};
  /// Only in a pipeline.
  std::vector<Stage> stages;
};

/// The seconds that a run loses for want of a move, and those that the move would take.
struct Regret {
  double loss = 0;
  double price = 0;
};

struct Placement {
  /// One for each rank.
  std::vector<Part> parts;
  /// The ranks that have points, in an order in which they could run one after another.
  std::vector<int> sequence;
  /// What ends on the leader, whoever writes it: memory outside the arrays, and, unless it is a
  /// pipeline, what several ranks may write.
  Ranges merged;
  /// What every rank of the job reads, if a collective may carry it.
  Ranges common;
  bool isPipeline = false;
  /// From the first point to the last, with the data in place.
  double seconds = 0;
  Regret regret;
  /// It was taken to end a regret, and may not be next time.
  bool paysPrice = false;

  [[nodiscard]] bool isLocal() const { return sequence == std::vector{0}; }
};

struct Coordinate {
  /// Ranks get whole chunks of these.
  Cuts cuts;
  /// Dependences cross it.
  bool isOrdered = false;
  /// A stage of a pipeline should have this many points along it.
  int64_t least = 1;
};

struct Demand {
  const Footprint &footprint;
  LoopShape shape;
  std::array<Coordinate, 2> coordinates;
  /// What one thread would take.
  double seconds;

  [[nodiscard]] bool isForced() const { return (shape.flags & Forced) != 0; }
  [[nodiscard]] Block points(const Block &chunks) const;
  /// From 0 to 1.
  [[nodiscard]] double partIn(const Block &chunks) const;
};

Placement place(const Demand &demand, Leader &leader);

/// For a nest of so many `points`, whether ranks divide its main array along the second coordinate.
bool liesAcross(const Footprint &footprint, std::array<int64_t, 2> points, Directory &directory);

/// Counts one more run with that regret. Returns false if it is time to place the loop again.
bool endures(Regret regret);

} // namespace quern::runtime::mpi
