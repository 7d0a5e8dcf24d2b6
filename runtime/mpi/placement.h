// Decides which rank runs which iterations of a loop.
//
// There are three candidates: equal shares; each iteration where its data already is; and all on
// the leader. The quickest is taken. Equal shares are also taken once the time lost for want of
// them has reached what it costs to move the data, since that may serve all later loops.
#pragma once

#include "leader.h"
#include "regions.h"

namespace quern::runtime::mpi {

/// What one rank does.
struct Part {
  /// Of the loop's Cuts.
  Range chunks;
  /// It must hold these beforehand.
  Ranges reads;
  Ranges writes;
  /// For a loop that may stop, those that it both reads and writes.
  Ranges updates;
};

struct Placement {
  /// One for each rank.
  std::vector<Part> parts;
  /// What followers write outside the arrays, and what several ranks may write. Each hands back its
  /// changes to that, and the leader merges them.
  Ranges merged;

  [[nodiscard]] bool isLocal() const;
};

struct Demand {
  const Footprint &footprint;
  LoopShape shape;
  /// Ranks get whole chunks of these.
  Cuts cuts;
  /// What one thread would take.
  double seconds;
};

Placement place(const Demand &demand, Leader &leader);

} // namespace quern::runtime::mpi
