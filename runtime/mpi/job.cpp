#include "job.h"

#include "../threads/machine.h"
#include "../threads/team.h"
#include "../threads/waiting.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <unistd.h>

namespace quern::runtime::mpi {

Job Job::join() {
  Job job;
  int ranks = 0;
  int neighbours = 0;
  job.rank = quern_mpi_start(&ranks, &neighbours);
  const auto processors = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  const int threads = requestedThreads() > 0
                          ? requestedThreads()
                          : std::clamp(processors / neighbours, 1, usableProcessors());
  job.isCrowded = threads * neighbours > processors;
  job.isWide = neighbours < ranks;
  sizeTeam(threads, job.isCrowded);
  job.threads = share(threads, ranks);
  return job;
}

double Job::await(int kept) const {
  if (quern_mpi_is_done_after(kept) != 0)
    return 0;
  const double start = seconds();
  // MPI moves a long message only while it is being asked.
  for (Patience patience(isCrowded); quern_mpi_is_done_after(kept) == 0;)
    patience.pass();
  return seconds() - start;
}

double seconds() {
  // Under a simulator, this call gives the simulated time.
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + (1e-9 * static_cast<double>(now.tv_nsec));
}

void fail(const char *cause) {
  (void)std::fprintf(stderr, "quern: error: %s\n", cause);
  quern_mpi_abort();
  _exit(EXIT_FAILURE);
}

} // namespace quern::runtime::mpi
