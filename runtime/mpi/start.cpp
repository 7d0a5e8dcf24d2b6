// Joins the ranks before any of the user's code runs, and lets them go after all of it.
#include "../profile/attach.h"
#include "faults.h"
#include "follower.h"
#include "leader.h"
#include "transport.h"

#include <cstdlib>
#include <unistd.h>

namespace quern::runtime::mpi {
namespace {

/// Just inside the profiler's.
constexpr int Outermost = 102;

bool resolve(const Fault &fault) {
  Leader *const leader = Leader::get();
  return leader != nullptr && leader->resolveFault(fault.address, fault.instruction);
}

/// Returns true on the leader, and false on a follower once the job is over.
bool join() {
  const FloatState floatState = readFloatState();
  Cluster cluster = Cluster::join();
  adoptFloatState(floatState);
  if (cluster.rank != 0) {
    if (profile::Record *record = profile::attach())
      record->isFollower = true;
    follow(cluster);
    return false;
  }
  Leader::start(std::move(cluster));
  if (Leader::get() != nullptr)
    catchFaults(resolve, false);
  return true;
}

[[gnu::constructor(Outermost)]] void start() {
  // The user's destructors are the leader's to run.
  if (quern_mpi_is_simulated == 0 && !join())
    _exit(EXIT_SUCCESS);
}

[[gnu::destructor(Outermost)]] void finish() { Leader::finish(); }

} // namespace

extern "C" int quern_mpi_enter() { return join() ? 1 : 0; }
extern "C" void quern_mpi_leave() { finish(); }

} // namespace quern::runtime::mpi
