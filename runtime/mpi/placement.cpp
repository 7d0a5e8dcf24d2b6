#include "placement.h"

#include "pipeline.h"

#include <numeric>
#include <optional>

namespace quern::runtime::mpi {
namespace {

/// Keeping track of one range, and changing the protection of some pages.
constexpr double SecondsPerRange = 2e-8;
constexpr double SecondsPerLoop = 4e-6;
/// A share may be this much above an equal one, to spare its data a move.
constexpr double Tolerance = 1.06;
constexpr int LeastForCollectives = 3;

/// The seconds that loops have lost because their data was not spread.
double lost = 0;

/// The chunks of each rank.
using Shares = std::vector<Block>;

struct Candidate {
  Placement placement;
  double seconds;
};

class Placer {
public:
  Placer(const Demand &demand, Leader &leader)
      : demand(demand), leader(leader), cluster(leader.cluster),
        ranks(std::min(cluster.ranks(), MaxRanks)),
        threads(std::accumulate(cluster.threads.begin(), cluster.threads.begin() + ranks, 0)),
        whole{{{0, demand.coordinates[0].cuts.chunks}, {0, demand.coordinates[1].cuts.chunks}}} {}

  Placement choose() {
    std::vector<Shares> uneven;
    std::vector<Candidate> even = evenCandidates(uneven);
    const auto isQuicker = [](const Candidate &a, const Candidate &b) {
      return a.seconds < b.seconds;
    };
    // Data that changes its layout for one loop is likely to change it back for the next.
    const auto withReturn = [&](const Candidate &candidate) {
      return (2 * candidate.seconds) - candidate.placement.seconds;
    };
    Candidate best = *std::min_element(even.begin(), even.end(), [&](const auto &a, const auto &b) {
      return withReturn(a) < withReturn(b);
    });
    if (demand.isForced() || best.seconds <= (Tolerance * demand.seconds / threads) + overhead())
      return std::move(best.placement);

    for (Candidate &candidate : even)
      candidate.seconds = estimate(candidate.placement, true) + haloSeconds(candidate.placement);
    Candidate &ideal = *std::min_element(even.begin(), even.end(), isQuicker);
    const bool isIdeal =
        estimate(best.placement, true) + haloSeconds(best.placement) <= Tolerance * ideal.seconds;
    const double evenSeconds = best.seconds;
    uneven.emplace_back(ranks)[0] = whole;
    for (const Shares &shares : uneven)
      if (longest(shares) < best.seconds)
        best = std::min(best, judge(shares), isQuicker);
    if (isIdeal && best.seconds == evenSeconds)
      return std::move(best.placement);

    // Data that keeps coming back is ever less worth sending.
    best.placement.regret = {std::max(best.seconds - estimate(ideal.placement, true), 0.0),
                             (estimate(ideal.placement) - best.seconds) *
                                 (1 + (2 * leader.returns()))};
    const Regret regret = best.placement.regret;
    if (endures(regret))
      return std::move(best.placement);
    lost = std::max(lost + regret.loss - regret.price, 0.0);
    ideal.placement.paysPrice = true;
    return std::move(ideal.placement);
  }

private:
  /// Adds to `uneven` those shares that keep the data where it is, but are far from equal.
  std::vector<Candidate> evenCandidates(std::vector<Shares> &uneven) const {
    std::vector<Candidate> even;
    for (const int along : {0, 1}) {
      if (along == 1 && whole[1].size() == 1)
        break;
      const Shares equal = equalShares(along);
      const Shares owned = demand.isForced() ? Shares() : byOwners(along);
      const bool isEven = !owned.empty() && longest(owned) <= Tolerance * longest(equal);
      even.push_back(judge(isEven ? owned : equal));
      if (!isEven && !owned.empty() && owned[0] != whole)
        uneven.push_back(owned);
    }
    if (const Shares shares = grid(); !shares.empty()) {
      if (demand.isForced())
        even.clear();
      even.push_back(judge(shares));
    }
    return even;
  }

  [[nodiscard]] double overhead() const { return SecondsPerLoop + cluster.latency; }

  [[nodiscard]] double longest(const Shares &shares) const {
    double most = 0;
    for (int rank = 0; rank < ranks; ++rank)
      most = std::max(most, demand.seconds * demand.partIn(shares[rank]) / cluster.threads[rank]);
    return most;
  }

  /// From `before` to `after` of `parts` equal ones, which go up in memory.
  [[nodiscard]] Range slice(int along, int64_t before, int64_t after, int64_t parts,
                            const Region *main) const {
    const int64_t chunks = whole[along].size();
    const auto cut = [&](int64_t at) {
      return (chunks / parts * at) + divideUp(chunks % parts * at, parts);
    };
    return main != nullptr && main->drift(along) < 0
               ? Range{chunks - cut(after), chunks - cut(before)}
               : Range{cut(before), cut(after)};
  }

  [[nodiscard]] Shares equalShares(int along) const {
    Shares shares(ranks, whole);
    const Region *const main = demand.footprint.mainRegion(along);
    for (int rank = 0, before = 0; rank < ranks; before += cluster.threads[rank++])
      shares[rank][along] = slice(along, before, before + cluster.threads[rank], threads, main);
    return shares;
  }

  /// Blocks that are as nearly square as the ranks allow. Empty if they allow only slices.
  [[nodiscard]] Shares grid() const {
    const auto &[first, second] = demand.coordinates;
    int rows = 0;
    double leastEdge = 0;
    for (int tried = 2; 2 * tried <= ranks; ++tried) {
      const int columns = ranks / tried;
      const double edge = (static_cast<double>(first.cuts.trips) / tried) +
                          (static_cast<double>(second.cuts.trips) / columns);
      if (ranks % tried == 0 && tried <= whole[0].size() && columns <= whole[1].size() &&
          (rows == 0 || edge < leastEdge))
        std::tie(rows, leastEdge) = std::pair(tried, edge);
    }
    Shares shares;
    if (rows == 0 || first.isOrdered || second.isOrdered)
      return shares;
    const int columns = ranks / rows;
    for (int row = 0; row < rows; ++row)
      for (int column = 0; column < columns; ++column)
        shares.push_back({slice(0, row, row + 1, rows, demand.footprint.mainRegion(0)),
                          slice(1, column, column + 1, columns, demand.footprint.mainRegion(1))});
    return shares;
  }

  /// Gives each chunk to the last writer of the main array's part. Empty if there is no such array,
  /// or if a rank's chunks would not be consecutive.
  [[nodiscard]] Shares byOwners(int along) const {
    const Region *const main = demand.footprint.mainRegion(along);
    if (main == nullptr)
      return {};
    // The ends of an array are always the leader's, and say nothing of its middle.
    const Ranges pages = leader.arrays.within(main->hull);
    const auto owner = [&](int64_t chunk) {
      Block chunks = whole;
      chunks[along] = {chunk, chunk + 1};
      const auto [first, second] = demand.points(chunks);
      const int64_t address =
          main->middle({first.begin + (first.size() / 2), second.begin + (second.size() / 2)});
      return pages.empty()
                 ? 0
                 : leader.directory.at(std::clamp(address, pages[0].begin, pages.back().end - 1))
                       .writer;
    };
    Shares shares(ranks);
    for (int64_t first = 0; first < whole[along].end;) {
      const int rank = owner(first);
      if (!isEmpty(shares[rank]))
        return {};
      int64_t low = first + 1;
      for (int64_t high = whole[along].end; low < high;) {
        const int64_t middle = low + ((high - low) / 2);
        std::tie(low, high) =
            owner(middle) == rank ? std::pair(middle + 1, high) : std::pair(low, middle);
      }
      shares[rank] = whole;
      shares[rank][along] = {first, low};
      first = low;
    }
    return shares;
  }

  [[nodiscard]] Candidate judge(const Shares &shares) const {
    Placement placement;
    placement.parts.resize(ranks);
    int cut = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      if (isEmpty(shares[rank]))
        continue;
      placement.parts[rank].chunks = shares[rank];
      placement.sequence.push_back(rank);
      cut = shares[rank][1] == whole[1] ? cut : 1;
    }
    std::sort(placement.sequence.begin(), placement.sequence.end(),
              [&](int a, int b) { return shares[a][cut].begin < shares[b][cut].begin; });
    if (demand.coordinates[cut].isOrdered && placement.sequence.size() > 1)
      fillPipeline(placement, 1 - cut, demand, leader);
    else
      fill(placement, longest(shares));
    findCommon(placement);
    const double seconds = estimate(placement);
    return {std::move(placement), seconds};
  }

  void fill(Placement &placement, double seconds) const {
    placement.seconds = seconds;
    Ranges written;
    Ranges inArrays;
    for (const int rank : placement.sequence) {
      Part &part = placement.parts[rank];
      static_cast<Usage &>(part) = demand.footprint.usage(demand.points(part.chunks));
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
  }

  /// A collective spins while it waits, which a crowded host cannot afford.
  void findCommon(Placement &placement) const {
    if (static_cast<int>(placement.sequence.size()) != cluster.ranks() ||
        ranks < LeastForCollectives || (cluster.isCrowded && !demand.isForced()))
      return;
    placement.common = placement.parts[0].reads;
    for (const Part &part : placement.parts)
      placement.common = intersect(placement.common, part.reads);
  }

  /// What it would take to send each rank what it reads beyond an equal part.
  [[nodiscard]] double haloSeconds(const Placement &placement) const {
    Ranges all;
    for (const Part &part : placement.parts)
      append(all, part.reads);
    const int64_t sum = sizeOf(all);
    normalize(all);
    return 2 * static_cast<double>(sum - sizeOf(all)) / ranks / cluster.bandwidth;
  }

  /// With `isSettled`, as if the arrays were already where they are needed.
  [[nodiscard]] double estimate(const Placement &placement, bool isSettled = false) const {
    const double recallRate = std::min(leader.bytesRecalled / (1 + leader.bytesLeft), 1.0);
    std::vector<double> bytes(ranks);
    double serial = placement.isLocal() ? 0 : overhead();
    const auto count = [&](int rank, const Ranges &reads, double ofWriter) {
      for (const Range range : isSettled ? Ranges() : reads)
        leader.directory.visit(range, [&](Range piece, const Copies &copies) {
          if (copies.isHeldBy(rank))
            return;
          bytes[rank] += static_cast<double>(piece.size());
          bytes[copies.writer] += static_cast<double>(piece.size()) * ofWriter;
        });
    };
    for (int rank = 0; rank < ranks; ++rank) {
      const Part &part = placement.parts[rank];
      serial += SecondsPerRange * static_cast<double>(part.reads.size() + part.writes.size());
      count(rank, subtract(part.reads, placement.common), 1);
      count(rank, placement.common, 2.0 / ranks);
      if (rank == 0 || isEmpty(part.chunks))
        continue;
      const int64_t chunks = (demand.shape.flags & FixedCuts) != 0 ? part.chunks[0].size() : 1;
      const int64_t results = (2 * sizeOf(intersect(part.writes, placement.merged))) +
                              (chunks * demand.shape.partialBytes) +
                              (demand.points(part.chunks)[0].size() * demand.shape.termBytes);
      serial += (static_cast<double>(results) +
                 (2 * recallRate * static_cast<double>(sizeOf(part.writes)))) /
                cluster.bandwidth;
    }
    const double most = *std::max_element(bytes.begin(), bytes.end());
    return serial + placement.seconds + (most > 0 ? cluster.latency : 0) +
           (most / cluster.bandwidth);
  }

  const Demand &demand;
  Leader &leader;
  const Cluster &cluster;
  int ranks;
  int threads;
  Block whole;
};

} // namespace

Block Demand::points(const Block &chunks) const {
  Block block;
  for (const int i : {0, 1})
    block[i] = {coordinates[i].cuts.begin(chunks[i].begin),
                coordinates[i].cuts.begin(chunks[i].end)};
  return block;
}

double Demand::partIn(const Block &chunks) const {
  return sizeOf(points(chunks)) / sizeOf(footprint.domain);
}

Placement place(const Demand &demand, Leader &leader) { return Placer(demand, leader).choose(); }

bool liesAcross(const Footprint &footprint, std::array<int64_t, 2> points, Directory &directory) {
  constexpr std::size_t MostKnown = 4096;
  const Region *const main = footprint.mainRegion(1);
  if (main == nullptr)
    return false;
  const auto at = [&](int64_t eighths) {
    return main->middle({points[0] / 2, points[1] * eighths / 8});
  };
  // Looking makes the directory catch up, which a time step should not.
  static auto &known = *new std::map<std::tuple<std::uint64_t, int64_t, int64_t>, bool>;
  if (known.size() == MostKnown)
    known.clear();
  const auto [answer, isNew] = known.try_emplace({directory.fingerprint(), at(1), at(7)});
  if (isNew)
    answer->second = directory.at(at(1)).writer != directory.at(at(7)).writer;
  return answer->second;
}

bool endures(Regret regret) {
  if (regret.loss > 0 && lost + regret.loss >= regret.price)
    return false;
  lost += regret.loss;
  return true;
}

} // namespace quern::runtime::mpi
