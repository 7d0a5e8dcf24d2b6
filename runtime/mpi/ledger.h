// What each rank sends, receives and waits, by place in the program, for `quern profile`.
#pragma once

#include "../profile/record.h"
#include "job.h"

#include <map>

namespace quern::runtime::mpi {

/// What the messages in hand are for.
struct Cause {
  /// An address in the program's file, or 0 for code outside it.
  std::uint64_t address = 0;
  /// The address is that of a loop's body, and otherwise that of sequential code.
  bool isLoop = false;
  bool isProfiled = false;
};

/// On the leader, for an address in memory.
Cause causeAt(const void *code, bool isLoop);

/// On every rank. Rank 0 gets the items of the others after its own.
template <typename T> void collect(std::vector<T> &items, const Job &job) {
  constexpr std::int64_t Bytes = sizeof(T);
  const auto ranks = static_cast<int>(job.threads.size());
  const std::vector<std::int64_t> counts = share(static_cast<std::int64_t>(items.size()), ranks);
  // A program may end while other messages are under way.
  const int kept = quern_mpi_under_way();
  if (job.rank != 0)
    quern_mpi_send(0, ResultTag, items.data(), counts[job.rank] * Bytes);
  job.await(kept);
  for (int rank = 1; rank < ranks && job.rank == 0; ++rank) {
    items.resize(items.size() + counts[rank]);
    quern_mpi_receive(rank, ResultTag, items.data() + items.size() - counts[rank],
                      counts[rank] * Bytes);
    job.await(kept);
  }
}

class Ledger {
public:
  void add(int64_t sent, int64_t received, double secondsWaited);
  /// On every rank at the end. The leader adds all to the record.
  void gather(const Job &job);

  Cause cause;

private:
  std::map<std::pair<std::uint64_t, bool>, profile::Traffic> entries;
};

} // namespace quern::runtime::mpi
