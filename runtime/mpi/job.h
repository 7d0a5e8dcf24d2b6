// The ranks of the job, and how they wait for each other.
#pragma once

#include "transport.h"

#include <cstdint>
#include <vector>

namespace quern::runtime::mpi {

enum Tag : std::uint8_t { OrderTag, DataTag, ResultTag, LateTag, PipeTag };

struct Job {
  int rank = 0;
  /// The threads of each rank of the job.
  std::vector<int> threads;
  /// This host has more threads than processors.
  bool isCrowded = false;
  /// Some ranks are on other hosts.
  bool isWide = false;

  /// Starts MPI.
  static Job join();
  [[nodiscard]] int ranks() const { return static_cast<int>(threads.size()); }
  /// Returns once the messages under way but the first `kept` are complete, with the seconds that
  /// took.
  double await(int kept = 0) const;
};

/// What each rank has passed.
template <typename T> std::vector<T> share(const T &own, int ranks) {
  std::vector<T> all(ranks);
  quern_mpi_share(&own, sizeof own, all.data());
  return all;
}

double seconds();

/// Ends the job.
[[noreturn]] void fail(const char *cause);

} // namespace quern::runtime::mpi
