#include "pipeline.h"

#include <cmath>
#include <tuple>
#include <utility>

namespace quern::runtime::mpi {
namespace {

/// The last stage to write a byte.
struct Writer {
  int rank = -1;
  int stage = 0;
  /// The latest rank to have been sent it since.
  int reader = -1;

  bool operator==(const Writer &other) const {
    return rank == other.rank && stage == other.stage && reader == other.reader;
  }
};

} // namespace
} // namespace quern::runtime::mpi

template <> struct std::hash<quern::runtime::mpi::Writer> {
  /// Nobody asks for the fingerprint.
  std::size_t operator()(const quern::runtime::mpi::Writer & /*writer*/) const { return 0; }
};

namespace quern::runtime::mpi {
namespace {

/// Starting a stage, and a message after it.
constexpr double SecondsPerStage = 5e-6;
constexpr int64_t MostStages = 256;
constexpr int64_t ForcedStages = 4;

struct Flow {
  /// The receiver's first stage to need it.
  int neededBy;
  Ranges ranges;
};

class Builder {
public:
  Builder(Placement &placement, const Demand &demand, Leader &leader)
      : placement(placement), demand(demand), leader(leader), cluster(leader.cluster) {}

  void addStages(int rank, int streamed) {
    Part &part = placement.parts[rank];
    const int64_t chunks = part.chunks[streamed].size();
    const int64_t count = stageCount(demand.coordinates[streamed]);
    for (int64_t number = 0; number < count; ++number) {
      Block slice = part.chunks;
      slice[streamed] = {chunks * number / count, chunks * (number + 1) / count};
      const auto stage = static_cast<int>(part.stages.size());
      const Block block = demand.points(slice);
      const Usage usage = demand.footprint.usage(block);
      part.stages.push_back({{block}});
      for (const Range range : usage.reads)
        read(rank, stage, range);
      for (const Range range : usage.writes)
        written.assign(range, {rank, stage});
      append(part.writes, usage.writes);
      weights[rank].push_back(static_cast<double>(sizeOf(usage.writes)));
      totalWeight += weights[rank].back();
    }
    normalize(part.reads);
    normalize(part.writes);
  }

  /// What followers write outside the arrays comes to a last stage of the leader's.
  void addReturns() {
    Ranges inArrays;
    for (const Part &part : placement.parts)
      for (const Range range : part.writes)
        leader.arrays.divide(range, inArrays, placement.merged);
    normalize(placement.merged);
    std::vector<Stage> &own = placement.parts[0].stages;
    own.emplace_back();
    for (const Range range : placement.merged)
      read(0, static_cast<int>(own.size()) - 1, range);
  }

  /// Two ranks must send and receive in one order, so a message may have to come early.
  void addMessages() {
    for (auto flow = flows.rbegin(); flow != flows.rend(); ++flow) {
      const auto [to, from, stage] = flow->first;
      if (const auto later = flow.base(); later != flows.end() && std::get<0>(later->first) == to &&
                                          std::get<1>(later->first) == from)
        flow->second.neededBy = std::min(flow->second.neededBy, later->second.neededBy);
      normalize(flow->second.ranges);
    }
    for (const auto &[key, flow] : flows) {
      const auto [to, from, stage] = key;
      placement.parts[from].stages[stage].after.push_back({to, true, flow.ranges});
      placement.parts[to].stages[flow.neededBy].before.push_back({from, false, flow.ranges});
    }
  }

  /// Takes a stage to work in proportion to what it writes.
  double longestPath() {
    std::map<int, std::vector<double>> ends;
    double last = 0;
    for (const int rank : placement.sequence) {
      std::vector<double> arrivals(weights[rank].size() + 1);
      std::vector<double> copying(arrivals.size());
      for (auto flow = flows.lower_bound({rank, 0, 0}); flow != flows.lower_bound({rank + 1, 0, 0});
           ++flow)
        if (const auto [to, from, stage] = flow->first; ends.count(from) != 0) {
          double &arrival = arrivals[flow->second.neededBy];
          arrival = std::max(arrival, ends[from][stage] + cluster.latency);
          copying[flow->second.neededBy] +=
              static_cast<double>(sizeOf(flow->second.ranges)) / cluster.bandwidth;
        }
      double now = 0;
      for (std::size_t stage = 0; stage < weights[rank].size(); ++stage) {
        now = std::max(now, arrivals[stage]) + copying[stage] + SecondsPerStage +
              (demand.seconds * weights[rank][stage] / totalWeight / cluster.threads[rank]);
        ends[rank].push_back(now);
      }
      last = std::max(last, now);
    }
    return last;
  }

private:
  /// More stages fill the pipeline sooner, and cost more messages.
  [[nodiscard]] int64_t stageCount(const Coordinate &streamed) const {
    if (demand.isForced())
      return std::min(streamed.cuts.chunks, ForcedStages);
    const auto ranks = static_cast<double>(placement.sequence.size());
    const int threads = cluster.threads[placement.sequence.front()];
    const double best = std::sqrt(demand.seconds / threads * (ranks - 1) / ranks /
                                  (SecondsPerStage + cluster.latency));
    const int64_t most = std::min(
        {streamed.cuts.chunks, streamed.cuts.trips / streamed.least / threads, MostStages});
    return std::max<int64_t>(static_cast<int64_t>(std::min(best, static_cast<double>(most))), 1);
  }

  void read(int rank, int stage, Range range) {
    written.edit(range, [&](Range part, Writer &writer) {
      if (writer.rank < 0)
        placement.parts[rank].reads.push_back(part);
      else if (writer.rank != rank && std::exchange(writer.reader, rank) != rank)
        flows.try_emplace({rank, writer.rank, writer.stage}, Flow{stage, {}})
            .first->second.ranges.push_back(part);
    });
  }

  Placement &placement;
  const Demand &demand;
  Leader &leader;
  const Cluster &cluster;
  RangeMap<Writer> written;
  /// By the receiver, the sender and the sender's stage.
  std::map<std::tuple<int, int, int>, Flow> flows;
  std::map<int, std::vector<double>> weights;
  double totalWeight = 1;
};

} // namespace

void fillPipeline(Placement &placement, int streamed, const Demand &demand, Leader &leader) {
  Builder builder(placement, demand, leader);
  for (const int rank : placement.sequence)
    builder.addStages(rank, streamed);
  builder.addReturns();
  builder.addMessages();
  placement.isPipeline = true;
  placement.seconds = builder.longestPath();
}

} // namespace quern::runtime::mpi
