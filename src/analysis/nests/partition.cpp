#include "analysis/nests/partition.h"

#include "analysis/nests/scheduler.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

constexpr std::size_t HighestRank = 4;
/// A steeper skew leaves a tile little to reuse.
constexpr std::int64_t SteepestSkew = 32;
/// A longer distance is the length of some loop whose bounds happen to be known.
constexpr std::int64_t LongestDistance = 24;

class Search {
public:
  Search(Nest &nest, const std::vector<UnitId> &units, std::vector<Constraint> constraints)
      : nest_(nest), units_(units), lead_(units.front()), common_(nest.unit(lead_).loops.size()),
        constraints_(std::move(constraints)) {
    for (const UnitId id : units)
      common_ = std::min<std::size_t>(
          common_, std::ranges::mismatch(nest.unit(id).loops, nest.unit(lead_).loops).in1 -
                       nest.unit(id).loops.begin());
  }

  std::optional<Positions> completeAndCheck(const Positions &positions) {
    auto completed = complete(positions, 1);
    return completed && adopt(*completed, band_) ? completed : std::nullopt;
  }

  Band run() {
    for (std::size_t level = 0;
         level < nest_.unit(lead_).loops.size() && band_.size() < HighestRank; ++level)
      for (const std::int64_t sign : {direction(level), -direction(level)})
        if (const auto positions = guess(level, sign); positions && adopt(*positions, band_))
          break;
    if (band_.size() >= std::min<std::size_t>(nest_.unit(lead_).loops.size(), 2))
      return band_;
    Band scheduled;
    for (const Positions &positions : schedule(nest_, units_, constraints_))
      if (scheduled.size() < HighestRank)
        adopt(positions, scheduled);
    return scheduled.size() > band_.size() ? scheduled : band_;
  }

private:
  /// shift[to] - shift[from] >= least
  struct Edge {
    UnitId from;
    UnitId to;
    std::int64_t least;
    /// Each unit of skew takes one off `least`.
    bool isCarried;
  };

  [[nodiscard]] std::int64_t direction(std::size_t level) const {
    return nest_.loop(lead_, level).step > 0 ? 1 : -1;
  }

  /// The least that the sink's position exceeds the source's by, or with `sign` -1, the opposite.
  std::optional<std::int64_t> gap(const NestDependence &dependence, const Positions &positions,
                                  std::int64_t sign) {
    const Poly difference =
        (nest_.primed(positions.at(dependence.to)) - positions.at(dependence.from)) * sign;
    const auto [entry, added] = gaps_.try_emplace({&dependence, variablePart(difference)});
    if (added)
      entry->second = nest_.sets().minimum(dependence.pairs, entry->first.second);
    const std::int64_t least = entry->second.value_or(0) + difference.constantTerm();
    return entry->second && least >= -LongestDistance ? std::optional(least) : std::nullopt;
  }

  bool adopt(const Positions &positions, Band &band) {
    bool independent = true;
    for (const auto &[dependence, isTie] : constraints_) {
      const bool stays = (isTie || independent) && gap(*dependence, positions, -1) >= 0;
      if (gap(*dependence, positions, 1).value_or(-1) < 0 || (isTie && !stays))
        return false;
      independent &= stays;
    }
    band.push_back({positions, independent});
    return true;
  }

  static bool joins(const NestDependence &dependence, const Positions &positions) {
    return positions.contains(dependence.from) && positions.contains(dependence.to);
  }

  /// For the dependences that no loop above `level` carries.
  std::optional<std::vector<Edge>> findEdges(const Positions &positions, std::size_t level) {
    std::vector<Edge> edges;
    for (const auto &[dependence, isTie] : constraints_) {
      if (!joins(*dependence, positions) || dependence->carrier.value_or(level) < level)
        continue;
      const auto forward = gap(*dependence, positions, 1);
      const auto backward = isTie ? gap(*dependence, positions, -1) : 0;
      if (!forward || !backward)
        return std::nullopt;
      edges.push_back({dependence->from, dependence->to, -*forward, dependence->carrier == level});
      if (isTie)
        edges.push_back({dependence->to, dependence->from, -*backward, false});
    }
    return edges;
  }

  static std::optional<std::map<UnitId, std::int64_t>> findShifts(const std::vector<Edge> &edges,
                                                                  std::int64_t skew) {
    std::map<UnitId, std::int64_t> shifts;
    for (std::size_t round = 0; round <= shifts.size(); ++round) {
      bool changed = false;
      for (const Edge &edge : edges) {
        const std::int64_t needed = shifts[edge.from] + edge.least - (edge.isCarried ? skew : 0);
        changed |= needed > shifts[edge.to];
        shifts[edge.to] = std::max(shifts[edge.to], needed);
      }
      if (!changed)
        return shifts;
    }
    return std::nullopt;
  }

  /// Adds the least skews, by the common loops above `level`, and shifts that make it legal.
  std::optional<Positions> complete(Positions positions, std::size_t level) {
    const std::size_t skewed = std::min(level, common_);
    for (std::size_t outer = std::max<std::size_t>(skewed, 1); outer-- > 0;) {
      const auto edges = findEdges(positions, outer);
      std::optional<std::map<UnitId, std::int64_t>> shifts;
      std::int64_t skew = 0;
      while (edges && !(shifts = findShifts(*edges, skew)) && skewed > 0 && skew < SteepestSkew)
        ++skew;
      if (!shifts)
        return std::nullopt;
      for (auto &[id, position] : positions)
        position += nest_.coordinate(outer) * (skew * direction(outer)) +
                    (outer == 0 ? (*shifts)[id] - (*shifts)[lead_] : 0);
    }
    return positions;
  }

  /// The likeliest first.
  std::vector<Poly> candidates(UnitId id, std::size_t level, std::int64_t sign) {
    const std::vector<LoopId> &loops = nest_.unit(id).loops;
    if (level < loops.size() && loops[level] == nest_.unit(lead_).loops[level])
      return {nest_.coordinate(level) * sign};
    std::set<std::tuple<bool, bool, bool, std::size_t, Poly>> ranked;
    for (std::size_t own = 0; own < loops.size(); ++own) {
      const bool isUsed = llvm::any_of(band_, [&](const Partition &partition) {
        return factorOf(partition.positions.at(id), nest_.coordinates()[own]) != 0;
      });
      for (const bool opposite : {false, true})
        ranked.emplace(opposite, isUsed, own != level, loops.size() - own,
                       nest_.coordinate(own) * (opposite ? -sign : sign));
    }
    std::vector<Poly> result;
    result.reserve(ranked.size());
    for (const auto &entry : ranked)
      result.push_back(std::get<Poly>(entry));
    const auto [first, last] = nest_.range(lead_, nest_.coordinate(level) * sign);
    for (const std::optional<Poly> &end : {first, last, std::optional<Poly>(0)})
      if (end && !llvm::is_contained(result, *end))
        result.push_back(*end);
    return result;
  }

  bool isUniform(UnitId id, const Positions &positions) {
    return llvm::all_of(constraints_, [&](const Constraint &constraint) {
      const NestDependence &dependence = *constraint.dependence;
      return dependence.from == dependence.to || (dependence.from != id && dependence.to != id) ||
             !joins(dependence, positions) || gap(dependence, positions, -1);
    });
  }

  /// The unit that has most to do with those placed.
  [[nodiscard]] UnitId next(const Positions &placed) const {
    return *std::ranges::max_element(units_, {}, [&](UnitId id) {
      const auto links = llvm::count_if(constraints_, [&](const Constraint &constraint) {
        const NestDependence &dependence = *constraint.dependence;
        return (dependence.from == id && placed.contains(dependence.to)) ||
               (dependence.to == id && placed.contains(dependence.from));
      });
      return std::tuple(!placed.contains(id), links > 0, nest_.unit(id).loops.size(), links);
    });
  }

  std::optional<Positions> guess(std::size_t level, std::int64_t sign) {
    Positions placed{{lead_, nest_.coordinate(level) * sign}};
    if (!complete(placed, level))
      return std::nullopt;
    while (placed.size() < units_.size()) {
      const UnitId id = next(placed);
      std::optional<Poly> best;
      for (const Poly &candidate : candidates(id, level, sign)) {
        placed[id] = candidate;
        if (!complete(placed, level))
          continue;
        const bool uniform = isUniform(id, placed);
        if (uniform || !best)
          best = candidate;
        if (uniform)
          break;
      }
      if (!best)
        return std::nullopt;
      placed[id] = *best;
    }
    return complete(placed, level);
  }

  Nest &nest_;
  const std::vector<UnitId> &units_;
  UnitId lead_;
  /// How many loops are around all the units.
  std::size_t common_;
  std::vector<Constraint> constraints_;
  std::map<std::pair<const NestDependence *, Poly>, std::optional<std::int64_t>> gaps_;
  Band band_;
};

} // namespace

std::int64_t factorOf(const Poly &position, AtomId coordinate) {
  return divide(position, Poly::of(coordinate)).quotient.constantTerm();
}

Band findBand(Nest &nest, const std::vector<UnitId> &units, const std::set<WebId> &expanded) {
  std::vector<Constraint> constraints;
  for (const NestDependence &dependence : nest.dependences())
    if (llvm::is_contained(units, dependence.from) && llvm::is_contained(units, dependence.to))
      constraints.push_back({&dependence, dependence.web && !expanded.contains(*dependence.web)});
  return Search(nest, units, std::move(constraints)).run();
}

std::optional<Positions> completePartition(Nest &nest, const std::vector<UnitId> &units,
                                           std::vector<Constraint> constraints,
                                           const Positions &positions) {
  return Search(nest, units, std::move(constraints)).completeAndCheck(positions);
}

std::vector<std::vector<UnitId>> findComponents(Nest &nest, const std::set<WebId> &expanded) {
  const std::size_t count = nest.structure().units.size();
  std::vector<llvm::BitVector> follows(count, llvm::BitVector(count));
  for (UnitId id = 0; id < count; ++id)
    follows[id].set(id);
  for (const NestDependence &dependence : nest.dependences()) {
    follows[dependence.to].set(dependence.from);
    if (dependence.web && !expanded.contains(*dependence.web))
      follows[dependence.from].set(dependence.to);
  }
  for (UnitId middle = 0; middle < count; ++middle)
    for (llvm::BitVector &earlier : follows)
      if (earlier.test(middle))
        earlier |= follows[middle];

  // Units that follow the same ones follow each other, and a later group follows more.
  std::map<std::pair<std::size_t, UnitId>, std::vector<UnitId>> groups;
  for (UnitId id = 0; id < count; ++id)
    groups[{follows[id].count(), llvm::find(follows, follows[id]) - follows.begin()}].push_back(id);
  const auto components = llvm::make_second_range(groups);
  return {components.begin(), components.end()};
}

} // namespace quern::analysis
