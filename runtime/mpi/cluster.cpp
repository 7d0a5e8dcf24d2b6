#include "cluster.h"

#include "../threads/waiting.h"
#include "transport.h"

#include <chrono>
#include <cstdio>
#include <thread>

namespace quern::runtime::mpi {

Cluster Cluster::join() {
  Cluster cluster;
  static_cast<Job &>(cluster) = Job::join();
  const auto ranks = static_cast<int>(cluster.threads.size());
  if (ranks == 1)
    return cluster;
  cluster.windows = share(findWindows(), ranks).front();
  cluster.mirror = Space(cluster.windows, cluster.rank != 0);
  const std::vector<int> ready = share(cluster.mirror && canWriteProtected() ? 1 : 0, ranks);
  cluster.isReady = std::count(ready.begin(), ready.end(), 0) == 0;
  if (!cluster.isReady && cluster.rank == 0)
    (void)std::fputs("quern: warning: only rank 0 works, since a rank runs a different program, "
                     "cannot reserve address space, or cannot write to /proc/self/mem\n",
                     stderr);
  cluster.measure();
  return cluster;
}

void Cluster::measure() {
  constexpr int Trials = 5;
  constexpr int64_t Large = int64_t{1} << 18;
  const int last = static_cast<int>(threads.size()) - 1;
  if (rank != 0 && rank != last)
    return;
  std::vector<char> buffer(Large);
  const auto time = [&](int64_t bytes) {
    double least = 1;
    for (int trial = 0; trial < Trials; ++trial) {
      const double start = seconds();
      for (const int sender : {0, last}) {
        if (rank == sender)
          quern_mpi_send(last - rank, DataTag, buffer.data(), bytes);
        else
          quern_mpi_receive(last - rank, DataTag, buffer.data(), bytes);
        await();
      }
      least = std::min(least, (seconds() - start) / 2);
    }
    return least;
  };
  latency = time(1);
  bandwidth = Large / time(Large);
}

void Cluster::awaitOrder() const {
  // Sleeping delays an order by this part of the time that was spent waiting for it.
  constexpr double Delay = 1.0 / 128;
  constexpr double LongestSleep = 0.01;
  if (quern_mpi_is_done() != 0)
    return;
  const double start = seconds();
  for (Patience patience(isCrowded); quern_mpi_is_done() == 0;) {
    if (!patience.pass())
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::min((seconds() - start) * Delay, LongestSleep)));
  }
}

} // namespace quern::runtime::mpi
