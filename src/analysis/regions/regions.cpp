#include "analysis/regions/regions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// For each dimension, a first and a last constant to add to a subscript.
using Box = std::vector<std::pair<std::int64_t, std::int64_t>>;

/// Joins boxes that touch along one dimension and agree in the others. Unrolled code has hundreds
/// of accesses that this makes one.
void mergeBoxes(std::vector<Box> &boxes) {
  for (std::size_t dimension = 0; dimension < boxes.front().size(); ++dimension) {
    std::map<Box, std::set<Box::value_type>> lines;
    for (Box &box : boxes) {
      const auto along = std::exchange(box[dimension], {});
      lines[box].insert(along);
    }
    boxes.clear();
    for (const auto &[line, segments] : lines) {
      const std::size_t start = boxes.size();
      for (const auto &segment : segments) {
        if (boxes.size() == start || segment.first > boxes.back()[dimension].second + 1)
          boxes.emplace_back(line)[dimension] = segment;
        std::int64_t &last = boxes.back()[dimension].second;
        last = std::max(last, segment.second);
      }
    }
  }
}

using UsesByStep = llvm::MapVector<const Step *, std::vector<const Use *>>;

class FlowFinder {
public:
  FlowFinder(const Root &root, Domains &domains) : domains_(domains), sets_(domains.sets()) {
    for (const Use &use : root.uses)
      uses_[use.step].push_back(&use);
  }

  struct Result {
    Set exposed;
    Set written;
    const Use *firstExposed = nullptr;
  };

  /// `covered` is what is known to be written before `steps` start.
  Result of(const std::vector<Step> &steps, Set covered,
            llvm::function_ref<bool(const Set &)> isHopeless = {}) {
    Result total{sets_.none(), sets_.none()};
    for (const Step &step : steps) {
      if (!isRelevant(step))
        continue;
      const Result part = step.counter ? ofLoop(step, covered) : ofRun(step, covered);
      if (!part.exposed.is_empty()) {
        total.exposed = total.exposed.unite(part.exposed).coalesce();
        total.firstExposed = total.firstExposed ? total.firstExposed : part.firstExposed;
        if (isHopeless && isHopeless(sets_.exists(part.exposed, 1)))
          return {part.exposed, sets_.none(), part.firstExposed};
      }
      if (!part.written.is_subset(covered)) {
        total.written = total.written.unite(part.written).coalesce();
        covered = covered.unite(part.written).coalesce();
      }
    }
    return total;
  }

  /// What an iteration of `loop` writes whatever the data.
  Set surely(const Set &written, const Step &loop) {
    const Monomial counter{loop.counter.value_or(0)};
    const Values &values = domains_.values();
    return sets_.forAll(written, [&](const Monomial &monomial) {
      return monomial != counter && values.depth(monomial) >= values.depth(counter);
    });
  }

private:
  bool isRelevant(const Step &step) const {
    return uses_.contains(&step) ||
           llvm::any_of(step.body, [&](const Step &inner) { return isRelevant(inner); });
  }

  Result ofRun(const Step &step, const Set &covered) {
    std::vector<const Use *> reads;
    std::vector<const Use *> writes;
    std::set<std::pair<std::vector<Poly>, std::int64_t>> written;
    for (const Use *use : uses_[&step]) {
      if (use->access->writes && written.emplace(use->index, use->length).second)
        writes.push_back(use);
      else if (!written.contains({use->index, use->length}))
        reads.push_back(use);
    }
    return {region(reads, domains_).subtract(covered), region(writes, domains_),
            reads.empty() ? nullptr : reads.front()};
  }

  Result ofLoop(const Step &loop, const Set &covered) {
    const AtomId counter = loop.counter.value_or(0);
    const int depth = domains_.values()[counter].depth;
    Result body = of(loop.body, covered);
    const Set written = surely(body.written, loop);
    if (!body.exposed.is_empty() && !written.is_empty()) {
      const AtomId earlier = domains_.primed(counter);
      const Set before =
          sets_.rename(written, counter, earlier)
              .intersect(sets_.nonNegative({Poly::of(counter) - Poly::of(earlier) - 1}));
      body.exposed = body.exposed.subtract(sets_.exists(
          before, [&](const Monomial &monomial) { return monomial == Monomial{earlier}; }));
    }
    return {sets_.exists(body.exposed, depth), sets_.exists(written, depth), body.firstExposed};
  }

  Domains &domains_;
  Sets &sets_;
  UsesByStep uses_;
};

template <typename T> bool isPrefix(const std::vector<T> &prefix, const std::vector<T> &whole) {
  return std::ranges::mismatch(prefix, whole).in1 == prefix.end();
}

} // namespace

Set region(llvm::ArrayRef<const Use *> uses, Domains &domains) {
  Sets &sets = domains.sets();
  std::map<std::vector<Poly>, std::vector<Box>> groups;
  for (const Use *use : uses) {
    std::vector<Poly> origin;
    Box box;
    for (const Poly &index : use->index) {
      origin.push_back(variablePart(index));
      box.emplace_back(index.constantTerm(), index.constantTerm());
    }
    box.front().second += use->length - 1;
    groups[origin].push_back(std::move(box));
  }
  Set result = sets.none();
  for (auto &[origin, boxes] : groups) {
    mergeBoxes(boxes);
    for (const Box &box : boxes) {
      std::vector<Poly> limits;
      for (const auto [dimension, start, ends] : llvm::enumerate(origin, box)) {
        const Poly distance = Poly::of(domains.element(dimension)) - start;
        limits.push_back(distance - ends.first);
        limits.push_back(Poly(ends.second) - distance);
      }
      result = result.unite(sets.nonNegative(limits));
    }
  }
  return uses.empty() ? result : result.intersect(domains.of(*uses.front()->step));
}

Set mayTouch(const Root &root, bool writes, llvm::ArrayRef<AtomId> kept, Domains &domains) {
  UsesByStep steps;
  for (const Use &use : root.uses)
    if (use.access->writes == writes)
      steps[use.step].push_back(&use);
  Sets &sets = domains.sets();
  Set result = sets.none();
  for (const auto &[step, uses] : steps)
    result = result.unite(sets.exists(region(uses, domains), [&](const Monomial &monomial) {
      return domains.values().depth(monomial) > 0 &&
             (monomial.size() > 1 || !llvm::is_contained(kept, monomial.front()));
    }));
  return result.coalesce();
}

Flow findFlow(const Root &root, Domains &domains,
              llvm::function_ref<bool(const Set &)> isHopeless) {
  Sets &sets = domains.sets();
  const Step &loop = domains.trace().loop;
  FlowFinder finder(root, domains);
  const FlowFinder::Result body = finder.of(loop.body, sets.none(), isHopeless);
  const Set last = sets.nonNegative({Poly::of(domains.counter()) - loop.trips + 1});
  return {sets.exists(body.exposed, 1), body.firstExposed,
          sets.exists(finder.surely(body.written, loop).intersect(last), 1)};
}

Set findExposed(const Root &root, const Step &loop, Domains &domains) {
  const auto isEnough = [](const Set &) { return true; };
  return FlowFinder(root, domains).of(loop.body, domains.sets().none(), isEnough).exposed;
}

Set whereNonEmpty(const Set &elements, const Root &root, Domains &domains) {
  std::set<Monomial> subscripts;
  for (std::size_t dimension = 0; dimension < root.strides.size(); ++dimension)
    subscripts.insert({domains.element(dimension)});
  return domains.sets().exists(
      elements, [&](const Monomial &monomial) { return subscripts.contains(monomial); });
}

bool isPlainlyPrivate(const Root &root) {
  llvm::SetVector<const Step *> writers;
  return llvm::all_of(root.uses, [&](const Use &use) {
    if (use.access->writes)
      writers.insert(use.step);
    return llvm::any_of(llvm::reverse(writers), [&](const Step *writer) {
      return isPrefix(writer->counters, use.step->counters) &&
             isPrefix(writer->guard, use.step->guard);
    });
  });
}

} // namespace quern::analysis
