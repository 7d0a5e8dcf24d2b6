// Which rank runs which thread of a team.
//
// Thread numbers go through the ranks in order, each rank taking as many as it has threads. A team
// that is larger goes round again. So a number keeps its thread from one region to the next.
#pragma once

#include "../mpi/job.h"

#include <algorithm>

namespace quern::runtime::dsm {

inline constexpr int MaxRanks = 4096;

struct Roster {
  Roster(mpi::Job joined, int processors);

  [[nodiscard]] int ranks() const { return job.ranks(); }
  [[nodiscard]] int total() const { return firsts.back(); }
  [[nodiscard]] int own() const { return job.threads[job.rank]; }
  [[nodiscard]] int firstOf(int rank) const { return firsts[rank]; }
  /// The number of this rank's thread in `seat`.
  [[nodiscard]] int numberAt(int seat) const {
    return (seat / own() * total()) + firstOf(job.rank) + (seat % own());
  }
  /// For a number below the total.
  [[nodiscard]] int rankOf(int64_t number) const {
    return static_cast<int>(std::upper_bound(firsts.begin(), firsts.end(), number) -
                            firsts.begin()) -
           1;
  }
  /// How many threads of a team this rank runs.
  [[nodiscard]] int seatsFor(int threads) const;

  /// A rank with no threads is idle.
  mpi::Job job;
  /// The ranks that are not.
  std::vector<int> workers;
  int mostThreads = 0;
  /// Those that any rank may use, on all hosts.
  int processors = 0;

private:
  std::vector<int> firsts;
};

extern const Roster *roster;

/// On another rank than 0, whether that has said that the program ends, and a wait for that.
bool hasEnded();
void awaitEnd();
/// On rank 0.
void announceEnd();

/// Ends the job, from any thread.
[[noreturn]] void fail(const char *cause);

} // namespace quern::runtime::dsm
