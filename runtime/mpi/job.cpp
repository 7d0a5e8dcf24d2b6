#include "job.h"

#include "../threads/machine.h"
#include "../threads/team.h"
#include "../threads/waiting.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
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
  sizeTeam(threads, job.isCrowded);
  job.threads = share(threads, ranks);
  return job;
}

double Job::await() const {
  if (quern_mpi_is_done() != 0)
    return 0;
  const double start = seconds();
  // MPI moves a long message only while it is being asked.
  for (Patience patience(isCrowded); quern_mpi_is_done() == 0;)
    patience.pass();
  return seconds() - start;
}

double seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void fail(const char *cause) {
  (void)std::fprintf(stderr, "quern: error: %s\n", cause);
  quern_mpi_abort();
  _exit(EXIT_FAILURE);
}

} // namespace quern::runtime::mpi
