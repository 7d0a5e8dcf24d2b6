// The ranks of the job, and how they wait for each other. Rank 0 is the leader, which runs the
// program. The others follow its orders.
#pragma once

#include "space.h"

namespace quern::runtime::mpi {

enum Tag : std::uint8_t { OrderTag, DataTag, ResultTag };

struct Cluster {
  int rank = 0;
  /// The threads of each rank of the job.
  std::vector<int> threads;
  Windows windows;
  /// The leader's memory, on this rank. On the leader, a copy of what it last sent.
  Space mirror;
  /// Every rank has its mirror.
  bool isReady = false;
  /// This host has more threads than processors.
  bool isCrowded = false;
  /// Of a message from the leader to the last rank, in seconds and in bytes a second.
  double latency = 0;
  double bandwidth = 0;

  /// Starts MPI.
  static Cluster join();
  /// Returns once the messages that were started are complete, with the seconds that took.
  double await() const;
  /// The size of the next order.
  [[nodiscard]] int64_t awaitOrder() const;

private:
  void measure();
};

double seconds();

/// Ends the job.
[[noreturn]] void fail(const char *cause);

} // namespace quern::runtime::mpi
