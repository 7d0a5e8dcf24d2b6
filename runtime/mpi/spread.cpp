#include "spread.h"

#include "../threads/pages.h"
#include "../threads/trial.h"
#include "transport.h"
#include "worker.h"

#include <cstring>
#include <optional>
#include <utility>

namespace quern::runtime::mpi {
namespace {

/// Before a loop has been timed.
constexpr double SecondsPerOperation = 2e-10;

/// A shorter loop would not repay even its planning.
constexpr double LeastSeconds = 3e-5;
/// See Leader::returns.
constexpr double LeastReturns = 1;

std::map<Body, double> paces;
bool wasResting = false;

/// Whether followers can be given the region.
bool isPortable(const Region &region, Leader &leader) {
  const Windows &windows = leader.cluster.windows;
  const Range hull = region.hull;
  const auto *const window = std::find_if(windows.begin(), windows.end(), [&](Range candidate) {
    return candidate.covers(hull) && candidate.covers({region.address, region.address + 1});
  });
  if (window == windows.begin() || window == windows.end())
    return window == windows.begin() && isUsersStatic(hull);
  const auto frame = reinterpret_cast<int64_t>(&hull);
  const bool isOnStack =
      frame <= hull.begin && window->covers({frame, frame + 1}) && hull.size() < pageBytes();
  return isOnStack || leader.arrays.isInBlock(hull) ||
         isReadable(toPointer(hull.begin), hull.size());
}

bool isAllHere(const Footprint &footprint, const Directory &directory) {
  bool isHere = true;
  for (const Region &region : footprint.regions)
    directory.visit(region.hull, [&](Range /*part*/, const Copies &copies) {
      isHere = isHere && (region.writes() ? copies.writer == 0 : copies.isHeldBy(0));
    });
  return isHere;
}

/// Ranks get whole chunks of these.
Cuts finestCuts(const Launch &launch) {
  const LoopShape &shape = launch.shape;
  if ((shape.flags & FixedCuts) != 0)
    return chooseCuts(shape, 1);
  int64_t grain = leastGrain(shape);
  for (const Phase &phase : launch.phases)
    for (const Axis *axis = phase.axes; axis != phase.axes + phase.rank; ++axis)
      grain = (axis->flags & Divided) != 0 ? std::max(grain, axis->grain) : grain;
  return {shape.trips, grain, divideUp(shape.trips, grain)};
}

void restrict(Phase &phase, Range indices, int64_t trips) {
  phase.work = phase.work / trips * indices.size();
  for (Axis *axis = phase.axes; axis != phase.axes + phase.rank; ++axis)
    if ((axis->flags & Divided) != 0) {
      axis->first = std::max(axis->first, indices.begin);
      axis->last = std::min(axis->last, indices.end - 1);
    }
}

/// Gives each byte of `twins` its exclusive or with that of `changes`. Others may be read-only.
void applyChanges(const Ranges &twins, const char *changes) {
  for (const Range range : twins)
    for (char *place = toPointer(range.begin); place != toPointer(range.end); ++place)
      if (const char change = *changes++; change != 0)
        *place = static_cast<char>(*place ^ change);
}

} // namespace

Spread::Spread(Leader &leader, const Launch &launch, Footprint &footprint)
    : leader(leader), launch(launch), footprint(footprint), cuts(finestCuts(launch)),
      cause(causeAt(reinterpret_cast<const void *>(launch.body), true)) {}

bool Spread::plan(double leastWork) {
  const Leader::Lock lock(leader, cause);
  auto &regions = footprint.regions;
  const auto isNothing = [](const Region &region) {
    return region.hull.empty() || isConstant(region.hull);
  };
  regions.erase(std::remove_if(regions.begin(), regions.end(), isNothing), regions.end());
  const auto work = static_cast<double>(launch.shape.work);
  pace = &paces.try_emplace(launch.body, SecondsPerOperation).first->second;
  const bool isForced = (launch.shape.flags & Forced) != 0;
  const bool rests = !isForced && leader.bytesRecalled > 0 &&
                     leader.governor.rests(seconds(), leader.returns() > LeastReturns);
  if (!std::exchange(wasResting, rests) && rests)
    leader.gatherAll();
  const bool isShort = work < leastWork || *pace * work < LeastSeconds + leader.cluster.latency;
  if (rests || (!isForced && isShort && isAllHere(footprint, leader.directory)) ||
      !std::all_of(regions.begin(), regions.end(),
                   [&](const Region &region) { return isPortable(region, leader); }))
    return false;
  Ranges others;
  for (const Region &region : regions) {
    for (const Range added : leader.arrays.add(region.hull))
      leader.directory.write(0, added);
    leader.arrays.divide(region.hull.outward(pageBytes()), pages, others);
  }
  normalize(pages);
  placement = place({footprint, launch.shape, cuts, *pace * work}, leader);
  orders.resize(placement.parts.size());
  if (!placement.isLocal())
    return true;
  moveData();
  leader.guard.close(pages, leader.directory);
  return false;
}

bool Spread::run() {
  const LoopShape &shape = launch.shape;
  std::optional<Trial> trial;
  if ((shape.flags & MayAbandon) != 0 &&
      !trial.emplace(launch.arguments, launch.count, shape.savedBytes))
    return false;
  writeOrders();
  const Lease results(resultsAt.back());
  if (!results)
    return false;
  leader.isInLoop = true;
  {
    const Leader::Lock lock(leader, cause);
    moveData();
  }
  const Space own;
  Worker worker(own);
  Reply reply;
  if (orders[0].head.action == Action::Run) {
    const double start = seconds();
    reply = worker.run(orders[0], results.data() + sizeof(Reply));
    time(start, iterations(0).size());
  }
  const bool stands = collect(reply, results.data());
  if (!stands)
    worker.undo();
  {
    const Leader::Lock lock(leader, cause);
    leader.guard.close(pages, leader.directory);
    const auto others = static_cast<double>(cuts.trips - iterations(0).size());
    leader.governor.gain(*pace * static_cast<double>(launch.shape.work) * others /
                         static_cast<double>(cuts.trips) / leader.cluster.threads[0]);
  }
  leader.isInLoop = false;
  if (stands) {
    merge(results.data());
  } else if (trial) {
    trial->abandon();
    trial->finish();
  }
  return stands;
}

void Spread::time(double start, int64_t trips) {
  if (pace == nullptr || launch.shape.work == 0)
    return;
  const Leader::Lock lock(leader, cause);
  const double work = static_cast<double>(launch.shape.work) * static_cast<double>(trips) /
                      static_cast<double>(cuts.trips);
  *pace = (*pace + ((seconds() - start) * leader.cluster.threads[0] / work)) / 2;
}

Range Spread::iterations(int rank) const {
  const Range chunks = placement.parts[rank].chunks;
  return {cuts.begin(chunks.begin), cuts.begin(chunks.end)};
}

Share Spread::shareOf(int rank) const {
  const Range chunks = placement.parts[rank].chunks;
  const int64_t holdsLast = chunks.end == cuts.chunks ? 1 : 0;
  LoopShape part = launch.shape;
  if ((part.flags & FixedCuts) != 0)
    return {cuts, 0, chunks.begin, chunks.end, holdsLast};
  part.trips = iterations(rank).size();
  part.work = part.work / cuts.trips * part.trips;
  const Cuts own = chooseCuts(part, leader.cluster.threads[rank]);
  return {own, cuts.begin(chunks.begin), 0, own.chunks, holdsLast};
}

Loop Spread::loopOf(int rank) const {
  return layOut(launch.body, launch.merge, launch.arguments, launch.count, shareOf(rank), nullptr);
}

void Spread::writeOrders() {
  const int64_t flags = launch.shape.flags;
  Order common{{Action::Run, launch.body, flags, {}, 0, readFloatState()}};
  common.arguments.assign(launch.arguments, launch.arguments + launch.count);
  for (Argument &argument : common.arguments)
    if (argument.sharing == Sharing::Value)
      std::memcpy(&argument.offset, toPointer(argument.address), argument.bytes);
  common.phases = launch.phases;
  std::sort(footprint.pointers.begin(), footprint.pointers.end());
  std::unique_copy(footprint.pointers.begin(), footprint.pointers.end(),
                   std::back_inserter(common.pointers));
  resultsAt = {0};
  for (int rank = 0; rank < static_cast<int>(orders.size()); ++rank) {
    Order &order = orders[rank];
    if (const Part &part = placement.parts[rank]; !part.chunks.empty()) {
      const Loop loop = loopOf(rank);
      order = common;
      order.head.share = loop.share;
      order.head.areaBytes = loop.areaBytes();
      const Range own = iterations(rank);
      for (Phase &phase : order.phases)
        restrict(phase, {launch.lower + own.begin, launch.lower + own.end}, cuts.trips);
      if (rank > 0)
        order.twins = intersect(part.writes, placement.merged);
      if ((flags & (MayStop | MayAbandon)) == MayStop)
        order.saves = part.updates;
    }
    resultsAt.push_back(resultsAt.back() + roundUp(order.resultBytes(), CacheLine));
  }
}

/// Issues the orders, and leaves the directory as it will be once they are carried out.
void Spread::moveData() {
  Directory &directory = leader.directory;
  const auto ranks = static_cast<int>(placement.parts.size());
  Ranges inArrays;
  Ranges others;
  for (int rank = 1; rank < ranks; ++rank)
    for (const Range range : placement.parts[rank].reads)
      leader.arrays.divide(range, inArrays, others);
  normalize(others);
  for (const Range range : others)
    leader.compare(range);
  Moves moves;
  for (int rank = 0; rank < ranks; ++rank)
    for (const Range range : placement.parts[rank].reads)
      directory.read(rank, range, moves);
  for (int rank = 0; rank < ranks; ++rank) {
    for (const Range range : placement.parts[rank].writes)
      directory.write(rank, range);
    leader.bytesLeft += rank > 0 ? static_cast<double>(sizeOf(placement.parts[rank].writes)) : 0;
  }
  for (const Range range : placement.merged)
    directory.write(0, range);
  for (const auto &[pair, ranges] : moves)
    leader.bytesRecalled += placement.isLocal() ? static_cast<double>(sizeOf(ranges)) : 0;
  leader.issue(orders, moves);
  leader.guard.open(placement.parts[0].writes, Access::Write);
  leader.guard.open(placement.merged, Access::Write);
  leader.guard.open(placement.parts[0].reads, Access::Read);
}

/// Waits for the replies, if there are any. Returns whether the run stands, and otherwise has the
/// followers undo it.
bool Spread::collect(Reply own, char *results) {
  Reply all = own;
  {
    const Leader::Lock lock(leader, cause);
    std::vector<int> ranks;
    for (int rank = 1; rank < static_cast<int>(orders.size()); ++rank)
      if (orders[rank].hasReply()) {
        ranks.push_back(rank);
        quern_mpi_receive(rank, ResultTag, results + resultsAt[rank], orders[rank].resultBytes());
      }
    leader.ledger.add(0, 0, leader.cluster.await());
    for (const int rank : ranks) {
      leader.ledger.add(0, orders[rank].resultBytes(), 0);
      const auto &reply = *reinterpret_cast<const Reply *>(results + resultsAt[rank]);
      all = {all.isAbandoned || reply.isAbandoned, all.raised | reply.raised};
    }
    if (all.isAbandoned) {
      std::vector<Order> undoing(orders.size());
      for (const int rank : ranks)
        undoing[rank].head.action = Action::Undo;
      Moves none;
      leader.issue(undoing, none);
      return false;
    }
    for (const int rank : ranks)
      applyChanges(orders[rank].twins,
                   results + resultsAt[rank] + sizeof(Reply) + orders[rank].head.areaBytes);
  }
  adoptFloatState({readFloatState().control, readFloatState().raised | all.raised});
  return true;
}

void Spread::merge(char *results) const {
  std::map<int64_t, int> inOrder;
  for (int rank = 0; rank < static_cast<int>(orders.size()); ++rank)
    if (orders[rank].head.areaBytes > 0)
      inOrder.emplace(iterations(rank).begin, rank);
  for (const auto &[first, rank] : inOrder)
    mergeAreas(loopOf(rank), results + resultsAt[rank] + sizeof(Reply));
}

} // namespace quern::runtime::mpi
