#include "spread.h"

#include "../threads/pages.h"
#include "../threads/trial.h"
#include "repertoire.h"
#include "tiles.h"
#include "watches.h"
#include "worker.h"

#include <cstring>
#include <dlfcn.h>
#include <utility>

namespace quern::runtime::mpi {
namespace {

/// Before a loop has been timed.
constexpr double SecondsPerOperation = 2e-10;
constexpr double MostRise = 1.5;

/// A shorter loop would not repay even its planning.
constexpr double LeastSeconds = 3e-5;
/// See Leader::returns.
constexpr double LeastReturns = 1;
/// Arrays that are this small also come back once the ranks have lost the time of so many moves.
constexpr double FewBytes = 64e6;
constexpr double LeastMoves = 8;

/// It is never destroyed, since the program's destructors may still run loops.
auto &paces = *new std::map<Body, double>;
bool wasResting = false;

/// Whether followers can be given the region. A pipeline hands back all that it may have written,
/// and an abandoned loop puts it back. So nothing else may change that meanwhile, as the C library
/// does with the edges of its blocks.
bool isPortable(const Region &region, bool isPipeline, bool mayStop, Leader &leader) {
  const Windows &windows = leader.cluster.windows;
  const Range hull = region.hull;
  const auto *const window = std::find_if(windows.begin(), windows.end(), [&](Range candidate) {
    return candidate.covers(hull) && candidate.covers({region.address, region.address + 1});
  });
  if (window == windows.begin() || window == windows.end())
    return window == windows.begin() && isUsersStatic(hull);
  const auto frame = reinterpret_cast<int64_t>(&hull);
  const bool isOnStack = window->covers({frame, frame + 1}) && frame <= hull.begin;
  if ((isOnStack && hull.size() < pageBytes()) || leader.arrays.isInBlock(hull))
    return true;
  if (region.isRows && region.writes() && (isPipeline || mayStop))
    return false;
  // Code that names a library's variable would find the follower's own.
  Dl_info library{};
  return (isOnStack || !isPipeline || region.use != Use::Writes) &&
         dladdr(toPointer(hull.begin), &library) == 0 &&
         isReadable(toPointer(hull.begin), hull.size());
}

} // namespace

Spread::Spread(Leader &leader, const Launch &launch, Footprint &footprint)
    : leader(leader), launch(launch), footprint(footprint),
      cause(causeAt(reinterpret_cast<const void *>(launch.body), true)) {}

std::optional<bool> Spread::run() {
  footprint.domain = {{{0, launch.shape.trips}, {0, launch.breadth}}};
  pace = &paces.try_emplace(launch.body, SecondsPerOperation).first->second;
  if (staysUnseen() || !footprint.followRows() || !mayLeave())
    return std::nullopt;
  const double start = seconds();
  std::optional<Trial> trial;
  if ((launch.shape.flags & MayAbandon) != 0 &&
      !trial.emplace(launch.arguments, launch.count, launch.shape.savedBytes))
    return false;
  const Plan *plan = nullptr;
  Brief brief = describe();
  {
    const Leader::Lock lock(leader, cause);
    plan = &planFor(launch, footprint, *pace * static_cast<double>(launch.shape.work), leader);
    brief.head.plan = plan->number;
    brief.head.oldestPlan = oldestPlan();
  }
  const bool stands = carryOut(*plan, brief);
  {
    const Leader::Lock lock(leader, cause);
    const double alone = *pace * static_cast<double>(launch.shape.work) / leader.cluster.threads[0];
    leader.governor.gain(plan->isLocal ? 0 : alone);
    leader.governor.pay(seconds() - start);
  }
  if (!stands && trial) {
    trial->abandon();
    trial->finish();
  }
  return plan->isLocal ? std::nullopt : std::optional(stands);
}

bool Spread::isShort() const {
  const auto work = static_cast<double>(launch.shape.work);
  return (launch.shape.flags & Forced) == 0 &&
         (work < launch.leastWork || *pace * work < LeastSeconds + leader.cluster.latency);
}

/// Whether it needs no plan, whatever its regions are.
bool Spread::staysUnseen() {
  if (!isShort())
    return false;
  const Leader::Lock lock(leader, cause);
  return leader.guard.isOpen();
}

/// Whether the loop needs a plan. If so, the leader then knows its arrays.
bool Spread::mayLeave() {
  const Leader::Lock lock(leader, cause);
  auto &regions = footprint.regions;
  for (Region &region : regions)
    if (region.hull.empty() || (isConstant(region.hull) && region.use != Use::Indexes))
      region.hull = {};
  const auto all = [&](const auto &holds) {
    return std::all_of(regions.begin(), regions.end(), [&](const Region &region) {
      return region.hull.empty() || region.use == Use::Indexes || holds(region);
    });
  };
  const auto isHere = [&](const Region &region) {
    return leader.guard.allows(region.hull, region.writes() ? Access::Write : Access::Read);
  };
  const auto bytes = static_cast<double>(leader.arrays.bytes());
  const bool isFutile =
      leader.returns() > LeastReturns ||
      (bytes < FewBytes && leader.governor.loss() > LeastMoves * bytes / leader.cluster.bandwidth);
  const bool rests =
      (launch.shape.flags & Forced) == 0 && leader.governor.rests(seconds(), isFutile);
  if (!std::exchange(wasResting, rests) && rests)
    leader.gatherAll();
  footprint.mayStop = (launch.shape.flags & MayStop) != 0;
  const bool isPipeline = launch.isOrdered(Divided) || launch.isOrdered(DividedToo);
  if (rests || (isShort() && all(isHere)) || !all([&](const Region &region) {
        return isPortable(region, isPipeline, footprint.mayStop, leader);
      }))
    return false;
  for (const Region &region : regions)
    for (const Range added : leader.arrays.add(region.hull))
      leader.directory.write(0, added);
  Ranges &pointers = footprint.pointers;
  pointers.erase(std::remove_if(pointers.begin(), pointers.end(), isConstant), pointers.end());
  normalize(pointers);
  footprint.valuesIn = [&leader = leader](const Region &source, Range bytes) {
    return valuesIn(source, bytes, leader);
  };
  return true;
}

/// Reading a value may fault, so this comes before the plan.
Brief Spread::describe() const {
  Brief brief{{launch.body, launch.shape.flags, launch.origin, readFloatState(), cause},
              {launch.arguments, launch.arguments + launch.count},
              launch.phases,
              footprint.pointers};
  for (Argument &argument : brief.arguments)
    if (argument.sharing == Sharing::Value)
      std::memcpy(&argument.offset, toPointer(argument.address), argument.bytes);
  return brief;
}

bool Spread::carryOut(const Plan &plan, const Brief &brief) {
  const Lease results(plan.own.relayed().end);
  if (!results)
    fail("there is no memory for the results of a loop");
  leader.isInLoop = true;
  {
    const Leader::Lock lock(leader, cause);
    if (plan.hasFollowers)
      leader.post.send(brief, plan.orders);
    for (const Range range : plan.copied)
      std::memcpy(leader.cluster.mirror.at(range.begin), toPointer(range.begin), range.size());
    leader.guard.open(plan.writtenPages, Access::Write);
    leader.guard.open(plan.readPages, Access::Read);
    leader.bytesLeft += plan.bytesLeft;
    leader.bytesRecalled += plan.bytesRecalled;
  }
  const Space own;
  Worker worker(own, leader.cluster, leader.ledger, &leader);
  const double spent = worker.work(brief, plan.own, results.data());
  if (!plan.isLocal && plan.ownPart > 0)
    time(spent, plan.ownPart);
  const bool stands = collect(plan, results.data());
  if (!stands)
    worker.undo();
  {
    const Leader::Lock lock(leader, cause);
    leader.closeStrays();
    leader.guard.set(plan.afterwards);
  }
  leader.isInLoop = false;
  for (const auto &[share, at] : plan.areas)
    if (!launch.phases.empty())
      mergeSlot(launch, results.data() + at);
    else if (stands)
      mergeAreas(layOut(launch.body, launch.merge, launch.arguments, launch.count, share, nullptr),
                 results.data() + at);
  return stands;
}

void Spread::time(double spent, double part) {
  if (pace == nullptr || launch.shape.work == 0 || spent <= 0)
    return;
  const Leader::Lock lock(leader, cause);
  const double seen =
      spent * leader.cluster.threads[0] / (static_cast<double>(launch.shape.work) * part);
  // What delays one run, such as a page's first use, seldom delays the next.
  *pace = *pace == SecondsPerOperation || seen < *pace
              ? seen
              : std::min((*pace + seen) / 2, MostRise * *pace);
}

/// Waits for the replies, if there are any. Returns whether the run stands, and otherwise has the
/// followers undo it.
bool Spread::collect(const Plan &plan, char *results) {
  Reply all = *reinterpret_cast<const Reply *>(results);
  {
    const Leader::Lock lock(leader, cause);
    leader.post.collect(plan.own, results, leader.ledger);
    for (const Plan::Answer &answer : plan.answers) {
      const auto &reply = *reinterpret_cast<const Reply *>(results + answer.results.begin);
      all = {all.isAbandoned || reply.isAbandoned, all.raised | reply.raised};
    }
    if (all.isAbandoned) {
      std::vector<int> ranks(plan.answers.size());
      std::transform(plan.answers.begin(), plan.answers.end(), ranks.begin(),
                     std::mem_fn(&Plan::Answer::rank));
      leader.command(Action::Undo, ranks);
      return false;
    }
    for (const Plan::Answer &answer : plan.answers)
      applyChanges(answer.twins, results + answer.results.end - bytesOfChanges(answer.twins));
  }
  adoptFloatState({readFloatState().control, readFloatState().raised | all.raised});
  return true;
}

} // namespace quern::runtime::mpi
