#include "roster.h"

#include "library/allocation.h"

#include <unistd.h>

namespace quern::runtime::dsm {

const Roster *roster = nullptr;

Roster::Roster(mpi::Job joined, int processors)
    : job(std::move(joined)), processors(processors), firsts{0} {
  for (int rank = 0; rank < ranks(); ++rank) {
    firsts.push_back(firsts.back() + job.threads[rank]);
    mostThreads = std::max(mostThreads, job.threads[rank]);
    if (job.threads[rank] > 0)
      workers.push_back(rank);
  }
}

int Roster::seatsFor(int threads) const {
  return (threads / total() * own()) +
         std::clamp((threads % total()) - firstOf(job.rank), 0, own());
}

bool hasEnded() {
  if (quern_mpi_peek(0, mpi::OrderTag) < 0)
    return false;
  char word = 0;
  const int kept = quern_mpi_under_way();
  quern_mpi_receive(0, mpi::OrderTag, &word, sizeof word);
  roster->job.await(kept);
  return true;
}

void awaitEnd() {
  constexpr useconds_t Nap = 10'000;
  while (!hasEnded())
    usleep(Nap);
}

void announceEnd() {
  const char word = 0;
  const int kept = quern_mpi_under_way();
  for (int rank = 1; rank < roster->ranks(); ++rank)
    quern_mpi_send(rank, mpi::OrderTag, &word, sizeof word);
  roster->job.await(kept);
}

void fail(const char *cause) {
  const Allocating own(Pool::Own);
  mpi::fail(cause);
}

} // namespace quern::runtime::dsm
