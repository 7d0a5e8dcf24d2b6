#include "placement.h"

#include <numeric>

namespace quern::runtime::mpi {
namespace {

/// Keeping track of one range, and changing the protection of some pages.
constexpr double SecondsPerRange = 1e-7;
constexpr double SecondsPerLoop = 1e-5;
/// A share may be this much above an equal one, to spare its data a move.
constexpr double Tolerance = 1.06;

/// The seconds that loops have lost because their data was not spread.
double regret = 0;

void append(Ranges &to, const Ranges &ranges) { to.insert(to.end(), ranges.begin(), ranges.end()); }

class Placer {
public:
  Placer(const Demand &demand, Leader &leader)
      : demand(demand), cuts(demand.cuts), leader(leader), cluster(leader.cluster),
        ranks(std::min<int>(static_cast<int>(cluster.threads.size()), MaxRanks)),
        threads(std::accumulate(cluster.threads.begin(), cluster.threads.begin() + ranks, 0)) {}

  Placement choose() {
    if ((demand.shape.flags & Forced) != 0)
      return fill(equalShares());
    Ranges alone(ranks);
    alone[0] = {0, cuts.chunks};
    const Ranges owned = byOwners();
    const bool isEven = !owned.empty() && longest(owned) <= Tolerance * longest(equalShares());
    Placement spread = fill(isEven ? owned : equalShares());
    const double spreadSeconds = estimate(spread);
    if (spreadSeconds <= Tolerance * (demand.seconds / threads) + overhead())
      return spread;

    Placement best = fill(alone);
    double bestSeconds = estimate(best);
    if (!owned.empty() && !isEven && owned[0].size() != cuts.chunks) {
      Placement other = fill(owned);
      if (const double time = estimate(other); time < bestSeconds)
        std::tie(best, bestSeconds) = std::pair(std::move(other), time);
    }
    if (spreadSeconds <= bestSeconds)
      return spread;
    regret += std::max(bestSeconds - estimate(spread, true), 0.0);
    // Data that keeps coming back is ever less worth sending.
    const double price = (spreadSeconds - bestSeconds) * (1 + (2 * leader.returns()));
    if (regret < price)
      return best;
    regret -= price;
    return spread;
  }

private:
  [[nodiscard]] Range iterations(Range chunks) const {
    return {cuts.begin(chunks.begin), cuts.begin(chunks.end)};
  }

  [[nodiscard]] double overhead() const { return SecondsPerLoop + cluster.latency; }

  [[nodiscard]] double secondsOf(int rank, Range chunks) const {
    return demand.seconds * static_cast<double>(iterations(chunks).size()) /
           static_cast<double>(cuts.trips) / cluster.threads[rank];
  }

  [[nodiscard]] double longest(const Ranges &shares) const {
    double most = 0;
    for (int rank = 0; rank < ranks; ++rank)
      most = std::max(most, secondsOf(rank, shares[rank]));
    return most;
  }

  [[nodiscard]] Ranges equalShares() const {
    Ranges shares;
    const auto cut = [&](int64_t before) {
      return (cuts.chunks / threads * before) + divideUp(cuts.chunks % threads * before, threads);
    };
    for (int rank = 0, before = 0; rank < ranks; before += cluster.threads[rank++])
      shares.push_back({cut(before), cut(before + cluster.threads[rank])});
    return shares;
  }

  /// Gives each chunk to the last writer of the main array's part. Empty if there is no such array,
  /// or if a rank's chunks would not be consecutive.
  [[nodiscard]] Ranges byOwners() const {
    const Region *main = nullptr;
    const auto weight = [](const Region &region) {
      return region.hull.size() * (region.writes() ? 4 : 1);
    };
    for (const Region &region : demand.footprint.regions)
      if (region.moves() && (main == nullptr || weight(region) > weight(*main)))
        main = &region;
    if (main == nullptr)
      return {};
    // The ends of an array are always the leader's, and say nothing of its middle.
    const Ranges pages = leader.arrays.within(main->hull);
    const auto owner = [&](int64_t chunk) {
      const Range range = iterations({chunk, chunk + 1});
      const int64_t address = main->middle(range.begin + (range.size() / 2));
      return pages.empty()
                 ? 0
                 : leader.directory.at(std::clamp(address, pages[0].begin, pages.back().end - 1))
                       .writer;
    };
    Ranges shares(ranks);
    for (int64_t first = 0; first < cuts.chunks;) {
      const int rank = owner(first);
      if (!shares[rank].empty())
        return {};
      int64_t low = first + 1;
      for (int64_t high = cuts.chunks; low < high;) {
        const int64_t middle = low + ((high - low) / 2);
        std::tie(low, high) =
            owner(middle) == rank ? std::pair(middle + 1, high) : std::pair(low, middle);
      }
      shares[rank] = {first, low};
      first = low;
    }
    return shares;
  }

  [[nodiscard]] Part partFor(Range chunks) const {
    Part part{chunks};
    if (chunks.empty())
      return part;
    Ranges ranges;
    for (const Region &region : demand.footprint.regions) {
      if (region.use == Use::Leaves && chunks.end != cuts.chunks)
        continue;
      ranges.clear();
      const bool isFilled = region.add(iterations(chunks), ranges);
      if (!isFilled || (demand.shape.flags & MayStop) != 0)
        append(part.reads, ranges);
      if (region.writes())
        append(part.writes, ranges);
      else if ((demand.shape.flags & MayStop) != 0)
        append(part.updates, ranges);
    }
    normalize(part.writes);
    normalize(part.updates);
    part.updates = intersect(part.updates, part.writes);
    return part;
  }

  [[nodiscard]] Placement fill(const Ranges &shares) const {
    Placement placement;
    Ranges written;
    Ranges inArrays;
    for (int rank = 0; rank < ranks; ++rank) {
      const Part &part = placement.parts.emplace_back(partFor(shares[rank]));
      append(written, part.writes);
      for (const Range range : rank > 0 ? part.writes : Ranges())
        leader.arrays.divide(range, inArrays, placement.merged);
    }
    std::sort(written.begin(), written.end(), [](Range a, Range b) { return a.begin < b.begin; });
    int64_t reached = 0;
    for (const Range range : written) {
      placement.merged.push_back(range & Range{0, reached});
      reached = std::max(reached, range.end);
    }
    normalize(placement.merged);
    for (int rank = 0; rank < ranks; ++rank) {
      Part &part = placement.parts[rank];
      append(part.reads, rank == 0 ? placement.merged : intersect(part.writes, placement.merged));
      normalize(part.reads);
    }
    return placement;
  }

  /// With `isSettled`, as if the arrays were already where they are needed.
  [[nodiscard]] double estimate(const Placement &placement, bool isSettled = false) const {
    const double recallRate = std::min(leader.bytesRecalled / (1 + leader.bytesLeft), 1.0);
    std::vector<double> bytes(ranks);
    double serial = placement.isLocal() ? 0 : overhead();
    for (int rank = 0; rank < ranks; ++rank) {
      const Part &part = placement.parts[rank];
      serial += SecondsPerRange * static_cast<double>(part.reads.size() + part.writes.size());
      for (const Range range : isSettled ? Ranges() : part.reads)
        leader.directory.visit(range, [&](Range piece, const Copies &copies) {
          if (copies.isHeldBy(rank))
            return;
          bytes[rank] += static_cast<double>(piece.size());
          bytes[copies.writer] += static_cast<double>(piece.size());
        });
      if (rank == 0 || part.chunks.empty())
        continue;
      const int64_t chunks = (demand.shape.flags & FixedCuts) != 0 ? part.chunks.size() : 1;
      const int64_t results = (2 * sizeOf(intersect(part.writes, placement.merged))) +
                              (chunks * demand.shape.partialBytes) +
                              (iterations(part.chunks).size() * demand.shape.termBytes);
      serial += (static_cast<double>(results) +
                 (2 * recallRate * static_cast<double>(sizeOf(part.writes)))) /
                cluster.bandwidth;
    }
    double most = 0;
    for (int rank = 0; rank < ranks; ++rank)
      most = std::max(most, secondsOf(rank, placement.parts[rank].chunks) +
                                (bytes[rank] > 0 ? cluster.latency : 0) +
                                (bytes[rank] / cluster.bandwidth));
    return serial + most;
  }

  const Demand &demand;
  const Cuts &cuts;
  Leader &leader;
  const Cluster &cluster;
  int ranks;
  int threads;
};

} // namespace

bool Placement::isLocal() const {
  return std::all_of(parts.begin() + 1, parts.end(),
                     [](const Part &part) { return part.chunks.empty(); });
}

Placement place(const Demand &demand, Leader &leader) { return Placer(demand, leader).choose(); }

} // namespace quern::runtime::mpi
