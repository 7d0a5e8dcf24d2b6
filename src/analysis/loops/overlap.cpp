#include "analysis/loops/overlap.h"

#include "analysis/regions/dependence.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace quern::analysis {
namespace {

Obstacle overlap(const Root &a, const Root &b) {
  const Root &written = a.isWritten() ? a : b;
  const Root &other = a.isWritten() ? b : a;
  return {.kind = ObstacleKind::Overlap,
          .variable = written.variable,
          .other = other.variable,
          .first = locationOf(*written.firstUse(true)),
          .second = locationOf(other.uses.front())};
}

class Separator {
public:
  explicit Separator(const LoopContext &context)
      : context_(context), domains_(context.domains), values_(domains_.values()) {}

  /// Keeps two members of one block on either side of the start of the second.
  void separateMembers(Root &low, Root &high) {
    const auto end = hull(low).upper;
    const auto start = hull(high).lower;
    if (!end || !start)
      throw overlap(low, high);
    const Poly below = values_.atLeast(high.variable->offset - low.variable->offset - 1, *end);
    const Poly above = values_.atLeast(*start, 0);
    if (!domains_.canHold(below) || !domains_.canHold(above))
      throw overlap(low, high);
    context_.require({TestKind::Bounds, below, low.variable});
    context_.require({TestKind::Bounds, above, high.variable});
  }

  void separateBlocks(Root &a, Root &b, bool bothShared) {
    const std::optional<Poly> distance = distanceBetween(a, b);
    if (!distance)
      throw overlap(a, b);
    const auto before = [&](const std::optional<Poly> &end, const std::optional<Poly> &start,
                            const Poly &gap) {
      return end && start ? values_.atLeast(*start + gap - 1, *end) : Poly(0);
    };
    const Interval first = hull(a);
    const Interval second = hull(b);
    Poly safe = values_.either(before(first.upper, second.lower, *distance),
                               before(second.upper, first.lower, -*distance));
    if (bothShared && safe != 1 && mayCoincide(a, b))
      safe = values_.either(safe, values_.both(values_.equal(*distance, 0), safeAsOne(a, b)));
    if (safe == 0 || (distance->constant() && !domains_.canHold(safe)))
      throw overlap(a, b);
    context_.require({TestKind::Apart, safe, a.variable, b.variable});
  }

private:
  const Interval &hull(Root &root) {
    if (!hulls_.contains(&root))
      hulls_.emplace(&root, context_.hull(root));
    return hulls_.at(&root);
  }

  /// The bytes from the start of `a` to the start of `b`, if they lie in one block.
  std::optional<Poly> distanceBetween(const Root &a, const Root &b) {
    const auto onlyOffset = [&](const Root &root) {
      const Targets targets = context_.graph.targets(*root.variable);
      return !targets.anywhere && targets.known.size() == 1 ? targets.known.begin()->offset
                                                            : std::nullopt;
    };
    if (const auto from = onlyOffset(a), to = onlyOffset(b); from && to)
      return *to - *from;
    const ir::Variable *from = context_.nameOf(a);
    const ir::Variable *to = context_.nameOf(b);
    if (from == nullptr || to == nullptr)
      return std::nullopt;
    return values_.intern({.kind = AtomKind::Address, .variable = to}) -
           values_.intern({.kind = AtomKind::Address, .variable = from});
  }

  /// Whether a caller is seen to pass what may be one array of numbers for both. The trace takes
  /// the values of integers to be unaffected by writes under another name, so they do not count.
  bool mayCoincide(const Root &a, const Root &b) const {
    const auto holdsNumbers = [](const Root &root) {
      return llvm::all_of(root.uses, [](const Use &use) {
        return use.access->type.kind == ir::TypeKind::Real ||
               use.access->type.kind == ir::TypeKind::Complex;
      });
    };
    if (a.isScalar() || b.isScalar() || !holdsNumbers(a) || !holdsNumbers(b))
      return false;
    const Targets others = context_.graph.targets(*b.variable);
    return llvm::any_of(context_.graph.targets(*a.variable).known, [&](const Target &one) {
      return llvm::any_of(others.known, [&](const Target &other) {
        return one.storage == other.storage &&
               (!one.offset || !other.offset || one.offset == other.offset);
      });
    });
  }

  /// True where no two iterations would conflict if both roots started at one address.
  Poly safeAsOne(const Root &a, const Root &b) {
    Root both{a.variable, a.extent, a.uses};
    llvm::append_range(both.uses, b.uses);
    Poly safe = 1;
    for (const Poly &span : shapeWithSpans(both, domains_))
      safe = values_.both(safe, span);
    const Set conflicts = findDependence(both, domains_, false).where;
    if (!isAvoidable(conflicts, domains_))
      return 0;
    return values_.both(safe, negate(domains_.sets().cover(conflicts)));
  }

  const LoopContext &context_;
  Domains &domains_;
  Values &values_;
  std::map<const Root *, Interval> hulls_;
};

/// A callee's own static variable is no argument of its caller.
bool isCalleesOwn(const Root &root, const LoopContext &context) {
  const ir::Storage &storage = *root.variable->storage;
  return storage.kind == ir::StorageKind::Static && !storage.escapes &&
         storage.owner != &context.host && context.nameOf(root) == nullptr;
}

} // namespace

void separateRoots(std::vector<Root> &roots, const std::vector<bool> &shared,
                   const LoopContext &context) {
  Separator separator(context);
  const auto written =
      llvm::map_to_vector(roots, [](const Root &root) { return root.isWritten(); });
  // The members of a block are in order, so each need only stay below the next that matters.
  std::vector<bool> boundedBelow(roots.size());
  for (std::size_t i = 0; i < roots.size(); ++i) {
    bool boundedAbove = false;
    for (std::size_t j = i + 1; j < roots.size(); ++j) {
      Root &a = roots[i];
      Root &b = roots[j];
      if (!written[i] && !written[j])
        continue;
      if (a.extent.storage == b.extent.storage) {
        if (!boundedAbove || !boundedBelow[j])
          separator.separateMembers(a, b);
        boundedAbove = boundedBelow[j] = true;
      } else if (context.graph.mayShareBlock(*a.variable, *b.variable, context.host) &&
                 !isCalleesOwn(a, context) && !isCalleesOwn(b, context)) {
        separator.separateBlocks(a, b, shared[i] && shared[j]);
      }
    }
  }
}

} // namespace quern::analysis
