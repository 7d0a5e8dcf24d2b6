// Carries out one rank's order, on the leader as on a follower.
#pragma once

#include "leader.h"

namespace quern::runtime::mpi {

class Worker {
public:
  /// `memory` is where this rank has the leader's. `leader` is null on a follower.
  Worker(const Space &memory, const Cluster &cluster, Ledger &ledger, Leader *leader);

  /// `results` has the order's resultBytes, and gets all that its reply holds. An iteration that
  /// would report an error abandons the run instead, for the leader to run the loop again in order.
  /// On the leader, returns the seconds that the loop itself took.
  double work(const Brief &brief, const Order &order, char *results);
  /// Puts back what the last order said to save.
  void undo();

private:
  template <typename Talk> void talk(const Brief &brief, const Talk &action) const;
  void save(const Ranges &ranges);
  void run(const Brief &brief, const Stage &stage, Trial *trial, char *areas);

  const Space &memory;
  Port port;
  Leader *leader;
  /// The brief's, with this rank's addresses.
  std::vector<Argument> arguments;
  Ranges saved;
  std::vector<char> copies;
};

} // namespace quern::runtime::mpi
