#include "analysis/nests/chain.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// A dependence that spans more iterations than this is not between neighbours.
constexpr std::int64_t Reach = 6;
constexpr std::int64_t WidestEnds = 32;
/// Loops whose bounds are different variables are taken to end this close to each other.
constexpr std::int64_t Slack = 3;

class Linker {
public:
  Linker(Nest &nest, const std::vector<UnitId> &members)
      : nest_(nest), sets_(nest.sets()), members_(members.begin(), members.end()) {
    for (const NestDependence &whole : nest.dependences())
      if (members_.contains(whole.from) && members_.contains(whole.to))
        whole.pairs.foreach_basic_set([&](const isl::basic_set &piece) {
          pieces_.push_back({whole.from, whole.to, whole.carrier, whole.web, piece});
        });
  }

  std::optional<Chain> run(UnitId lead, std::size_t level) {
    align(lead, level);
    std::vector<UnitId> units{lead};
    llvm::copy_if(llvm::make_first_range(aligned_), std::back_inserter(units),
                  [&](UnitId id) { return id != lead; });
    std::vector<Constraint> near;
    std::vector<const NestDependence *> far;
    for (const NestDependence &piece : pieces_)
      if (isNear(piece))
        near.push_back({&piece, piece.web.has_value()});
      else
        far.push_back(&piece);
    Positions reversed = aligned_;
    for (Poly &position : llvm::make_second_range(reversed))
      position = -position;
    // A loop whose statements have different positions tests for each whether it is in the tile.
    const std::vector<NestDependence> ties = tieBodies();
    const auto complete = [&](const Positions &positions) {
      std::vector<Constraint> tied = near;
      for (const NestDependence &tie : ties)
        tied.push_back({&tie, true});
      const auto found = completePartition(nest_, units, tied, positions);
      return found || ties.empty() ? found : completePartition(nest_, units, near, positions);
    };
    const auto rising = complete(aligned_);
    const auto falling = complete(reversed);
    if (!rising || !falling)
      return std::nullopt;

    Chain chain{*rising, *falling};
    std::set<std::int64_t> sums;
    for (const UnitId id : units)
      sums.insert((chain.rising.at(id) + chain.falling.at(id)).constantTerm());
    for (Poly &position : llvm::make_second_range(chain.falling))
      position -= *sums.begin();
    chain.seam = *sums.rbegin() - *sums.begin();
    numberStages(chain.stages);
    const bool wraps = !far.empty() || units.size() < members_.size();
    if (!wraps || findEnds(far, {}, chain))
      return chain;
    // A boundary that is copied shows where the loops around it are likely to end.
    const auto limits = units.size() < members_.size() ? endTogether(lead) : std::vector<Poly>{};
    for (const Poly &limit : limits)
      chain.holds = nest_.values().both(chain.holds, nest_.values().atLeast(limit, 0));
    return !limits.empty() && nest_.domains().canHold(chain.holds) && findEnds(far, limits, chain)
               ? std::optional(chain)
               : std::nullopt;
  }

private:
  bool isNear(const NestDependence &piece) {
    if (!aligned_.contains(piece.from) || !aligned_.contains(piece.to))
      return false;
    const Poly distance = nest_.primed(aligned_.at(piece.to)) - aligned_.at(piece.from);
    const auto [entry, added] = near_.try_emplace({&piece, distance});
    if (added)
      entry->second = sets_.minimum(piece.pairs, distance) >= -Reach &&
                      sets_.minimum(piece.pairs, -distance) >= -Reach;
    return entry->second;
  }

  /// Gives the unit the loop along which most of its dependences with aligned units are near.
  /// Returns false if it has none with them.
  bool alignWithNeighbours(UnitId id) {
    std::vector<const NestDependence *> links;
    for (const NestDependence &piece : pieces_)
      if ((piece.from == id && aligned_.contains(piece.to)) ||
          (piece.to == id && aligned_.contains(piece.from)))
        links.push_back(&piece);
    std::ptrdiff_t most = 0;
    Poly best;
    for (std::size_t level = 1; level < nest_.unit(id).loops.size() && most < std::ssize(links);
         ++level) {
      aligned_[id] = nest_.coordinate(level);
      if (const auto count = llvm::count_if(links, [&](auto *piece) { return isNear(*piece); });
          count > most) {
        most = count;
        best = aligned_[id];
      }
    }
    if (most > 0)
      aligned_[id] = best;
    else
      aligned_.erase(id);
    return !links.empty();
  }

  void align(UnitId lead, std::size_t level) {
    aligned_ = {{lead, nest_.coordinate(level)}};
    const std::size_t depth = nest_.unit(lead).loops.size();
    auto waiting = llvm::to_vector(members_);
    llvm::erase(waiting, lead);
    // Those with fewer loops come last, since they are likely to be boundaries.
    std::ranges::sort(waiting, std::greater(),
                      [&](UnitId id) { return std::pair(nest_.unit(id).loops.size(), id); });
    while (!waiting.empty()) {
      const std::size_t deepest = nest_.unit(waiting.front()).loops.size();
      auto *next = llvm::find_if(waiting, [&](UnitId id) {
        return nest_.unit(id).loops.size() == deepest && alignWithNeighbours(id);
      });
      if (next == waiting.end()) {
        next = waiting.begin();
        if (deepest == depth)
          aligned_[*next] = nest_.coordinate(level);
      }
      waiting.erase(next);
    }
  }

  /// Joins the instances of neighbouring units that lie in one iteration of the same loops.
  std::vector<NestDependence> tieBodies() {
    std::vector<NestDependence> ties;
    for (const auto &[one, next] : llvm::zip(aligned_, llvm::drop_begin(aligned_)))
      if (const auto &loops = nest_.unit(one.first).loops;
          loops == nest_.unit(next.first).loops && one.second == next.second)
        ties.push_back(
            {.from = one.first, .to = next.first, .pairs = nest_.agreeing(loops.size())});
    return ties;
  }

  void numberStages(Positions &stages) const {
    std::int64_t stage = -1;
    for (const UnitId id : members_) {
      const Unit &unit = nest_.unit(id);
      const bool continues = id > 0 && unit.loops.size() > 1 &&
                             nest_.unit(id - 1).loops.size() > 1 &&
                             unit.loops[1] == nest_.unit(id - 1).loops[1];
      stages[id] = stage += continues ? 0 : 1;
    }
  }

  /// A position without its skew.
  [[nodiscard]] Poly atStart(const Poly &position) const {
    return position - nest_.coordinate(0) * factorOf(position, nest_.coordinates().front());
  }

  /// Values that are at least 0 if each loop starts and ends near where the lead's does.
  std::vector<Poly> endTogether(UnitId lead) {
    const Interval common = nest_.range(lead, aligned_.at(lead));
    std::set<Poly> limits;
    for (const auto &[id, position] : aligned_) {
      const Interval own = nest_.range(id, position);
      for (const auto end : {&Interval::lower, &Interval::upper})
        if (own.*end && common.*end)
          if (const Poly gap = *(own.*end) - *(common.*end); !gap.constant())
            limits.insert({gap + Slack, -gap + Slack});
    }
    return {limits.begin(), limits.end()};
  }

  /// Only the runs count in which each of `limits` is at least 0.
  bool findEnds(const std::vector<const NestDependence *> &far, const std::vector<Poly> &limits,
                Chain &chain) {
    // For each unit, how far it is from the greatest on each partition.
    std::map<UnitId, std::vector<Poly>> depths;
    for (const Positions *positions : {&chain.rising, &chain.falling}) {
      std::optional<Poly> greatest;
      for (const auto &[id, position] : *positions) {
        const auto upper = nest_.range(id, atStart(position)).upper;
        if (!upper)
          return false;
        greatest = nest_.values().max(greatest.value_or(*upper), *upper);
      }
      for (const auto &[id, position] : *positions)
        depths[id].push_back(*greatest - atStart(position));
    }
    const auto isAtEnds = [&](const NestDependence *piece) {
      for (const bool isSink : {false, true}) {
        std::vector<Poly> inside = limits;
        for (const Poly &depth : depths[isSink ? piece->to : piece->from])
          inside.push_back((isSink ? nest_.primed(depth) : depth) - chain.ends);
        if (inside.size() > limits.size() && !piece->pairs.is_disjoint(sets_.nonNegative(inside)))
          return false;
      }
      // The two ends take turns, a stage at a time.
      return !piece->web &&
             (piece->carrier == 0 || chain.stages.at(piece->from) != chain.stages.at(piece->to) ||
              (!aligned_.contains(piece->from) && !aligned_.contains(piece->to)));
    };
    for (chain.ends = 4; chain.ends <= WidestEnds; chain.ends *= 2)
      if (llvm::all_of(far, isAtEnds))
        return true;
    return false;
  }

  Nest &nest_;
  Sets &sets_;
  std::set<UnitId> members_;
  /// The convex parts of the dependences.
  std::vector<NestDependence> pieces_;
  Positions aligned_;
  std::map<std::pair<const NestDependence *, Poly>, bool> near_;
};

} // namespace

std::optional<Chain> findChain(Nest &nest, const std::vector<UnitId> &units, std::size_t level) {
  return Linker(nest, units).run(units.front(), level);
}

} // namespace quern::analysis
