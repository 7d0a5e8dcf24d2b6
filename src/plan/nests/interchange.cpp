#include "plan/nests/interchange.h"

#include "analysis/nests/accesses.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

using analysis::LoopId;
using analysis::Motion;
using analysis::Nest;
using analysis::Node;
using analysis::NodeKind;

constexpr std::int64_t LongStrip = 256;
/// A unit with less of the phase's work than this is not worth a change.
constexpr double LeastShare = 0.1;

enum class Gain : std::uint8_t { None, Overlap, Order };

class Chooser {
public:
  Chooser(Nest &nest, const Phase &phase, bool vectorizesSums)
      : nest_(nest), structure_(nest.structure()), phase_(phase), vectorizesSums_(vectorizesSums) {
    forEachNode(structure_.root, [&](const Node &node) {
      if (node.kind == NodeKind::Loop)
        loops_.emplace(node.loop, &node);
    });
  }

  std::vector<Interchange> run() {
    double total = 0;
    for (const UnitId id : phase_.units)
      total += nest_.unit(id).weight;
    std::vector<Interchange> chosen;
    std::set<UnitId> taken;
    for (const Gain wanted : {Gain::Order, Gain::Overlap})
      for (const UnitId id : phase_.units)
        for (std::size_t level = nest_.unit(id).loops.size() - 1; level-- > 0;) {
          const Node &loop = *loops_.at(nest_.unit(id).loops[level]);
          if (llvm::any_of(loop.units, [&](UnitId other) { return taken.contains(other); }) ||
              weightOfBody(id) < total * LeastShare || gain(id, level) != wanted)
            continue;
          if (auto interchange = consider(loop, level, wanted)) {
            chosen.push_back(std::move(*interchange));
            taken.insert(loop.units.begin(), loop.units.end());
          }
        }
    return chosen;
  }

private:
  /// The units of the phase in the same innermost loop as this one.
  [[nodiscard]] auto body(UnitId id) const {
    return llvm::make_filter_range(phase_.units, [this, id](UnitId other) {
      return nest_.unit(other).loops == nest_.unit(id).loops;
    });
  }

  [[nodiscard]] double weightOfBody(UnitId id) const {
    double weight = 0;
    for (const UnitId other : body(id))
      weight += nest_.unit(other).weight;
    return weight;
  }

  /// What the body that holds the unit gains if the loop at `level` becomes its innermost.
  Gain gain(UnitId id, std::size_t level) {
    const Node &innermost = *loops_.at(nest_.unit(id).loops.back());
    if (llvm::any_of(innermost.units,
                     [&](UnitId other) { return nest_.unit(other).loops != nest_.unit(id).loops; }))
      return Gain::None;
    int farNow = 0;
    int farThen = 0;
    int mended = 0;
    for (const analysis::Reference &reference : findReferences(nest_, innermost.loop)) {
      farNow += reference.motions.back() == Motion::Far ? 1 : 0;
      farThen += reference.motions[level] == Motion::Far ? 1 : 0;
      mended += reference.motions.back() == Motion::Far && reference.motions[level] == Motion::Near
                    ? 1
                    : 0;
    }
    if (mended > 0 && farThen == 0)
      return Gain::Order;
    if (!hasShortBody(nest_, innermost.loop))
      return Gain::None;
    const auto waits = [&](UnitId other) { return waitsOnRecurrence(nest_, other); };
    return (mended > 0 && farThen <= farNow) || (!vectorizesSums_ && llvm::any_of(body(id), waits))
               ? Gain::Overlap
               : Gain::None;
  }

  std::optional<Interchange> consider(const Node &loop, std::size_t level, Gain wanted) {
    Interchange interchange{
        loop.loop, {}, wanted == Gain::Order ? LongStrip : ShortestStrip, wanted == Gain::Overlap};
    bool hasCall = false;
    forEachNode(loop, [&](const Node &node) {
      hasCall |= node.kind == NodeKind::Call;
      if (&node != &loop && node.kind != NodeKind::Work && llvm::any_of(node.units, [&](UnitId id) {
            return phase_.units.contains(id) && gain(id, level) >= wanted;
          }))
        interchange.entered.insert(node.stmt);
    });
    segments_.clear();
    std::size_t count = 0;
    findSegments(loop, interchange, level + 1, count);
    const bool isLegal = !hasCall && std::abs(structure_.loops[loop.loop].step) == 1 &&
                         keepsAxes(loop, level) && widen(loop, interchange) &&
                         keepsDependences(loop, level);
    return isLegal ? std::optional(interchange) : std::nullopt;
  }

  /// A run of nodes that one loop over the strip holds.
  struct Segment {
    std::size_t number = 0;
    /// The loops around that loop.
    std::size_t levels = 0;
  };

  void findSegments(const Node &parent, const Interchange &interchange, std::size_t levels,
                    std::size_t &count) {
    for (const std::vector<Node> *block : {&parent.body, &parent.otherwise}) {
      for (const Node &node : *block)
        if (interchange.entered.contains(node.stmt))
          findSegments(node, interchange, levels + (node.kind == NodeKind::Loop ? 1 : 0), ++count);
        else
          forEachNode(node, [&](const Node &inner) { segments_[&inner] = {count, levels}; });
      ++count;
    }
  }

  /// The loop's own bounds must be all that its index has to do with the tiles.
  [[nodiscard]] bool keepsAxes(const Node &loop, std::size_t level) const {
    const std::vector<analysis::AtomId> &coordinates = nest_.coordinates();
    return llvm::all_of(phase_.axes, [&](const TileAxis &axis) {
      std::set<Poly> positions;
      for (const UnitId id : loop.units)
        if (phase_.units.contains(id))
          positions.insert(axis.positions.at(id));
      const auto uses = [&](analysis::AtomId coordinate) {
        return llvm::any_of(positions, [&](const Poly &position) {
          return analysis::factorOf(position, coordinate) != 0;
        });
      };
      return !uses(coordinates[level]) ||
             (positions.size() == 1 &&
              llvm::none_of(llvm::drop_begin(coordinates, level + 1), uses));
    });
  }

  /// Finds the scalars to widen. Returns false if one cannot be, or a header would need it.
  bool widen(const Node &loop, Interchange &interchange) const {
    const std::size_t levels = structure_.loops[loop.loop].path.size();
    std::map<WebId, std::set<std::pair<std::size_t, std::size_t>>> places;
    std::set<WebId> ofHeaders;
    forEachNode(loop, [&](const Node &node) {
      for (const WebId web : node.webs)
        if (const auto segment = segments_.find(&node); segment != segments_.end())
          places[web].emplace(segment->second.number, segment->second.levels);
        else if (&node != &loop)
          ofHeaders.insert(web);
    });
    const auto isIndexOf = [&](WebId web, const ir::Stmt *header) {
      return llvm::any_of(nest_.skeleton().webs[web].uses, [&](const analysis::Use &use) {
        return use.access->writes && use.access->stmt == header;
      });
    };
    for (const auto [id, web] : llvm::enumerate(structure_.webs)) {
      if (isIndexOf(id, loop.stmt) && ofHeaders.contains(id))
        return false;
      const std::vector<LoopId> &scope = structure_.loops[web.scope].path;
      if (!llvm::is_contained(scope, loop.loop) || isIndexOf(id, loop.stmt) ||
          llvm::any_of(interchange.entered, [&](auto *header) { return isIndexOf(id, header); }))
        continue;
      const auto &own = places[id];
      if (!ofHeaders.contains(id) && own.size() == 1 &&
          own.begin()->second <= std::max(scope.size(), levels))
        continue;
      if (ofHeaders.contains(id) || !web.isReplaceable)
        return false;
      interchange.widened.insert(id);
    }
    return true;
  }

  bool keepsDependences(const Node &loop, std::size_t level) {
    std::map<UnitId, Segment> of;
    forEachNode(loop, [&](const Node &node) {
      if (node.kind == NodeKind::Work)
        of[*node.units.begin()] = segments_.at(&node);
    });
    return llvm::all_of(nest_.dependences(), [&](const analysis::NestDependence &dependence) {
      const auto [from, to] = std::pair(dependence.from, dependence.to);
      if (dependence.carrier != level || !loop.units.contains(from) ||
          !phase_.units.contains(from) || !phase_.units.contains(to))
        return true;
      // The new order is by the loops that were entered, then by segments, then as before.
      analysis::Set tied = dependence.pairs;
      for (std::size_t inner = level + 1;
           inner < std::min(of[from].levels, of[to].levels) &&
           nest_.unit(from).loops[inner] == nest_.unit(to).loops[inner];
           ++inner) {
        const Poly advance = (nest_.primed(nest_.coordinate(inner)) - nest_.coordinate(inner)) *
                             (nest_.loop(from, inner).step > 0 ? 1 : -1);
        if (!tied.is_disjoint(nest_.sets().nonNegative({-advance - 1})))
          return false;
        tied = tied.intersect(nest_.sets().nonNegative({-advance}));
      }
      return of[from].number <= of[to].number || tied.is_empty();
    });
  }

  Nest &nest_;
  const analysis::Structure &structure_;
  const Phase &phase_;
  bool vectorizesSums_;
  std::map<LoopId, const Node *> loops_;
  std::map<const Node *, Segment> segments_;
};

} // namespace

std::vector<Interchange> chooseInterchanges(Nest &nest, const Phase &phase, bool vectorizesSums) {
  return Chooser(nest, phase, vectorizesSums).run();
}

} // namespace quern::plan
