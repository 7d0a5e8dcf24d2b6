// Joins the ranks before any of the user's code runs, and lets them go after all of it.
#include "../profile/attach.h"
#include "faults.h"
#include "follower.h"
#include "leader.h"

namespace quern::runtime::mpi {
namespace {

/// Just inside the profiler's.
constexpr int Outermost = 102;

[[gnu::constructor(Outermost)]] void start() {
  const FloatState floatState = readFloatState();
  Cluster cluster = Cluster::join();
  adoptFloatState(floatState);
  if (cluster.rank != 0) {
    if (profile::Record *record = profile::attach())
      record->isFollower = true;
    follow(cluster);
  }
  Leader::start(std::move(cluster));
  if (Leader::get() != nullptr)
    catchFaults([](const Fault &fault) {
      Leader *const leader = Leader::get();
      return leader != nullptr && leader->resolveFault(fault.address, fault.instruction);
    });
}

[[gnu::destructor(Outermost)]] void finish() { Leader::finish(); }

} // namespace
} // namespace quern::runtime::mpi
