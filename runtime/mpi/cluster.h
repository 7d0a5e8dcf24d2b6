// Rank 0 is the leader, which runs the program. The others follow its orders.
#pragma once

#include "job.h"
#include "space.h"

namespace quern::runtime::mpi {

struct Cluster : Job {
  Windows windows;
  /// The leader's memory, on this rank. On the leader, a copy of what it last sent.
  Space mirror;
  /// Every rank has its mirror.
  bool isReady = false;
  /// Of a message from the leader to the last rank, in seconds and in bytes a second.
  double latency = 0;
  double bandwidth = 0;

  /// Starts MPI.
  static Cluster join();
  /// As `await`, for what may be long in coming.
  void awaitOrder() const;

private:
  void measure();
};

} // namespace quern::runtime::mpi
