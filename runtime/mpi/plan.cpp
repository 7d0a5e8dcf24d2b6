#include "plan.h"

#include "tiles.h"
#include "traffic.h"

#include <utility>

namespace quern::runtime::mpi {
namespace {

/// A row of memory that is this long streams well enough.
constexpr int64_t LongEnoughStage = 64;
/// Messages that take a smaller part of a loop are not worth cutting it up for.
constexpr double LeastHiddenPart = 0.03;

Coordinate describe(const Launch &launch, AxisFlag flag) {
  Coordinate coordinate{launch.cutsAlong(flag), launch.isOrdered(flag)};
  for (const Phase &phase : launch.phases)
    for (const Axis *axis = phase.axes; axis != phase.axes + phase.rank; ++axis)
      if ((axis->flags & flag) != 0)
        coordinate.least = std::min(axis->least, LongEnoughStage);
  return coordinate;
}

/// The long stretches that a rank uses, or if it `isOneOfTwo`, of which it uses about half.
Ranges findDense(const Usage &usage, bool isOneOfTwo) {
  Ranges used = usage.reads;
  append(used, usage.writes);
  normalize(used, pageBytes());
  Ranges dense;
  int64_t longestGap = 0;
  for (const Range range : used) {
    if (dense.empty() || range.begin - dense.back().end > longestGap)
      dense.push_back(range);
    dense.back().end = range.end;
    longestGap = isOneOfTwo ? std::min(range.size() + (range.size() / 4), HugePageBytes) : 0;
  }
  dense.erase(std::remove_if(dense.begin(), dense.end(),
                             [](Range range) { return range.size() < 2 * HugePageBytes; }),
              dense.end());
  return dense;
}

class Planner {
public:
  Planner(const Launch &launch, const Footprint &footprint, double seconds, Leader &leader)
      : launch(launch), leader(leader), directory(leader.directory), cluster(leader.cluster),
        demand{footprint,
               launch.shape,
               {describe(launch, Divided), describe(launch, DividedToo)},
               seconds},
        placement(place(demand, leader)), orders(placement.parts.size()) {}

  Plan make() {
    plan.isLocal = placement.isLocal();
    plan.ownPart = demand.partIn(placement.parts[0].chunks);
    plan.regret = placement.regret;
    plan.seconds = demand.seconds;
    directory.startRecording();
    Moves moves = findMoves();
    plan.change = directory.finishRecording();
    if (placement.paysPrice)
      plan.change = nullptr;
    for (const int rank : plan.isLocal ? std::vector<int>() : placement.sequence)
      addWork(rank, moves);
    if (placement.isPipeline && isEmpty(placement.parts[0].chunks))
      orders[0].stages = placement.parts[0].stages;
    Moves late = takeLate(moves, early);
    addParcels(late, orders, &Order::late);
    addParcels(moves, orders, &Order::parcels);
    for (Order &order : orders)
      order.collectives = collectives;
    layOutResults();
    addProtections();
    plan.orders = encodeFollowers(orders);
    plan.hasFollowers = !plan.orders.empty();
    plan.own = std::move(orders[0]);
    return std::move(plan);
  }

private:
  Moves findMoves() {
    const auto ranks = static_cast<int>(placement.parts.size());
    Ranges inArrays;
    Ranges others;
    for (int rank = 1; rank < ranks; ++rank)
      for (const Range range : placement.parts[rank].reads)
        leader.arrays.divide(range, inArrays, others);
    normalize(others);
    for (const Range range : others)
      leader.compare(range, plan.comparisons);
    collectives = findCollectives(placement.common, ranks, directory);
    Moves moves;
    for (int rank = 0; rank < ranks; ++rank)
      for (const Range range : placement.parts[rank].reads)
        directory.read(rank, range, moves);
    for (const int rank : placement.sequence) {
      const Ranges &writes = placement.parts[rank].writes;
      for (const Range range : writes)
        directory.write(rank, range);
      plan.bytesLeft += rank > 0 ? static_cast<double>(sizeOf(writes)) : 0;
    }
    for (const Range range : placement.merged)
      directory.write(0, range);
    for (const auto &[pair, ranges] : moves)
      plan.bytesRecalled += plan.isLocal ? static_cast<double>(sizeOf(ranges)) : 0;
    return moves;
  }

  void addWork(int rank, const Moves &moves) {
    const Part &part = placement.parts[rank];
    Order &order = orders[rank];
    for (const Region &region : demand.footprint.regions)
      if (const Range hull{std::min(region.address, region.hull.begin), region.hull.end};
          !region.hull.empty() && !isUsersStatic(hull) &&
          (order.hulls.empty() || !(order.hulls.back() == hull)))
        order.hulls.push_back(hull);
    order.dense = findDense(part, cluster.ranks() == 2);
    if (placement.isPipeline) {
      order.stages = part.stages;
      return;
    }
    const Ranges twins = intersect(part.writes, placement.merged);
    if (rank > 0)
      order.twins = twins;
    if ((launch.shape.flags & (MayStop | MayAbandon)) == MayStop)
      order.saves = part.updates;

    const auto add = [&](Range along, Range across, bool isEarly) {
      if (!isEmpty({along, across}))
        order.stages.push_back(
            {{demand.points({along, across}), shareOf(along, rank), 0, isEarly}});
    };
    const auto [all, breadth] = part.chunks;
    const auto [inner, middle] = findInterior(rank, moves, twins);
    if (inner.empty()) {
      add(all, breadth, false);
      return;
    }
    // MPI gets a turn after each stage, and needs one once the peers have started too.
    const int64_t pause = inner.begin + (inner.size() / 4);
    add({inner.begin, pause}, middle, true);
    add({pause, inner.end}, middle, true);
    add({inner.end, all.end}, breadth, false);
    add(inner, {middle.end, breadth.end}, false);
    add(inner, {breadth.begin, middle.begin}, false);
    add({all.begin, inner.begin}, breadth, false);
  }

  /// Chunks of the rank's that need little of what it is sent, if running those first pays.
  Block findInterior(int rank, const Moves &moves, const Ranges &twins) {
    const Block &chunks = placement.parts[rank].chunks;
    if (demand.footprint.mayStop || !(cluster.isWide || demand.isForced()))
      return {};
    Ranges incoming;
    for (const auto &[ranks, ranges] : moves)
      if (ranks.second == rank)
        append(incoming, ranges);
    normalize(incoming);
    const int64_t bytes = sizeOf(incoming);
    if (bytes == 0 || (!demand.isForced() && static_cast<double>(bytes) / cluster.bandwidth <
                                                 LeastHiddenPart * placement.seconds))
      return {};
    for (const int64_t parts : {32, 16, 8, 4}) {
      Block inner = chunks;
      for (const int i : {0, 1})
        if (const int64_t edge = divideUp(chunks[i].size(), parts);
            chunks[i].size() < demand.coordinates[i].cuts.chunks)
          inner[i] = {chunks[i].begin + edge, chunks[i].end - edge};
      if (isEmpty(inner))
        break;
      Usage usage = demand.footprint.usage(demand.points(inner));
      append(usage.reads, twins);
      normalize(usage.reads);
      if (4 * sizeOf(intersect(incoming, usage.reads)) <= bytes) {
        early.emplace(rank, std::move(usage));
        return inner;
      }
    }
    return {};
  }

  [[nodiscard]] Share shareOf(Range chunks, int rank) const {
    const Cuts &cuts = demand.coordinates[0].cuts;
    const int64_t holdsLast = chunks.end == cuts.chunks ? 1 : 0;
    LoopShape part = launch.shape;
    if ((part.flags & FixedCuts) != 0 || !launch.phases.empty())
      return {cuts, 0, chunks.begin, chunks.end, holdsLast};
    part.trips = cuts.begin(chunks.end) - cuts.begin(chunks.begin);
    part.work = part.work / cuts.trips * part.trips;
    const Cuts own = chooseCuts(part, cluster.threads[rank]);
    return {own, cuts.begin(chunks.begin), 0, own.chunks, holdsLast};
  }

  /// Returns the bytes that they take, from `at` in the results.
  int64_t addAreas(const Stage &stage, int64_t at) {
    const auto &[block, share, areasAt, isEarly] = stage.head;
    if (launch.phases.empty()) {
      const int64_t bytes =
          layOut(launch.body, launch.merge, launch.arguments, launch.count, share, nullptr)
              .areaBytes();
      if (bytes > 0)
        inOrder[{block[0].begin}] = {share, at};
      return bytes;
    }
    int64_t bytes = 0;
    if (const int64_t each = slotBytes(launch); each > 0)
      for (const Coordinates &tile : tilesIn(launch, block))
        inOrder[tile] = {{}, at + std::exchange(bytes, bytes + each)};
    return bytes;
  }

  void layOutResults() {
    // Where the results of each rank start, and where all end.
    std::vector<int64_t> starts{0};
    for (int rank = 0; rank < static_cast<int>(orders.size()); ++rank) {
      Order &order = orders[rank];
      const int64_t start = starts.back();
      for (Stage &stage : order.stages) {
        stage.head.areasAt = order.head.areaBytes;
        order.head.areaBytes +=
            addAreas(stage, start + int64_t{sizeof(Reply)} + stage.head.areasAt);
      }
      order.head.hasReply =
          rank > 0 && !order.stages.empty() &&
          (order.head.areaBytes > 0 || !order.twins.empty() || demand.footprint.mayStop);
      if (order.head.hasReply)
        plan.answers.push_back({rank, {start, start + order.resultBytes()}, order.twins});
      starts.push_back(start + (rank == 0 || order.head.hasReply ? order.relayed().begin : 0));
    }
    starts.resize(cluster.ranks() + 1, starts.back());
    for (int rank = 0; rank < static_cast<int>(orders.size()); ++rank)
      for (const auto [first, end] : branchesOf(rank, cluster.ranks()))
        if (starts[end] > starts[first])
          orders[rank].relays.push_back({first, starts[end] - starts[first]});
    for (const auto &[first, areas] : inOrder)
      plan.areas.push_back(areas);
  }

  void addProtections() {
    Ranges sent;
    Ranges written = placement.parts[0].writes;
    append(written, placement.merged);
    const auto add = [&](const Parcels &parcels) {
      for (const Parcel &parcel : parcels)
        append(parcel.isSent ? sent : written, parcel.ranges);
    };
    add(orders[0].parcels);
    add(orders[0].late);
    for (const Stage &stage : orders[0].stages)
      add(stage.before);
    for (const Collective &collective : collectives) {
      int64_t own = collective.counts[0];
      for (const Range range : collective.ranges) {
        (own > 0 ? sent : written).push_back(range);
        own -= range.size();
      }
    }
    normalize(sent);
    Ranges read = placement.parts[0].reads;
    for (const Range range : sent)
      leader.arrays.divide(range, read, plan.copied);
    plan.readPages = inArrays(pagesAround(std::move(read)));
    plan.writtenPages = inArrays(pagesAround(std::move(written)));

    Ranges pages = plan.readPages;
    append(pages, plan.writtenPages);
    for (const Region &region : demand.footprint.regions)
      pages.push_back(region.hull.empty() ? Range{} : region.hull.outward(pageBytes()));
    normalize(pages);
    plan.afterwards = allowedIn(inArrays(pages), directory);
  }

  [[nodiscard]] Ranges inArrays(const Ranges &ranges) const {
    Ranges inside;
    Ranges outside;
    for (const Range range : ranges)
      leader.arrays.divide(range, inside, outside);
    return inside;
  }

  const Launch &launch;
  Leader &leader;
  Directory &directory;
  const Cluster &cluster;
  Demand demand;
  Placement placement;
  std::vector<Order> orders;
  std::vector<Collective> collectives;
  std::map<Coordinates, Plan::Areas> inOrder;
  /// What ranks use before they wait for their late parcels.
  std::map<int, Usage> early;
  Plan plan;
};

} // namespace

std::size_t Plan::size() const {
  constexpr std::size_t Least = 1024;
  std::size_t bytes = Least + (change ? change->pieces.size() * sizeof change->pieces[0] : 0);
  for (const auto &[rank, order] : orders)
    bytes += order.size();
  return bytes;
}

Plan makePlan(const Launch &launch, const Footprint &footprint, double seconds, Leader &leader) {
  return Planner(launch, footprint, seconds, leader).make();
}

} // namespace quern::runtime::mpi
