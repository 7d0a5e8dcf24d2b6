#include "analysis/loops/overlap.h"

#include "analysis/loops/statement.h"
#include "analysis/loops/tables.h"
#include "analysis/regions/dependence.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace quern::analysis {
namespace {

/// Only loops as simple as `z[i] = x[i] + y[i]` are commonly run in place.
constexpr std::size_t MostUsesAsOne = 3;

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
    const auto refuse = [&] {
      if (!bothShared || !context_.hint.isIndependent)
        throw overlap(a, b);
      context_.facts.trusted.push_back((a.isWritten() ? a : b).variable);
    };
    const std::optional<Poly> distance = distanceBetween(a, b);
    if (!distance)
      return refuse();
    const auto before = [&](const std::optional<Poly> &end, const std::optional<Poly> &start,
                            const Poly &gap) {
      return end && start ? values_.atLeast(*start + gap - 1, *end) : Poly(0);
    };
    const Interval first = hull(a);
    const Interval second = hull(b);
    context_.facts.coversBlock |= a.coversBlock || b.coversBlock;
    Poly safe = values_.either(before(first.upper, second.lower, *distance),
                               before(second.upper, first.lower, -*distance));
    if (bothShared && safe != 1 && mayCoincide(a, b))
      safe = values_.either(safe, values_.both(values_.equal(*distance, 0), safeAsOne(a, b)));
    if (safe == 0 || (distance->constant() && !domains_.canHold(safe)))
      return refuse();
    context_.require({TestKind::Apart, safe, a.variable, b.variable});
  }

  /// One test keeps all rows apart from each other, and from the other `roots`.
  void separateRows(const std::vector<Root *> &roots, const Root &example) {
    std::vector<Poly> operands;
    for (Root *root : roots) {
      const bool isRows = context_.names.isRows(*root->variable);
      const ir::Variable *start =
          isRows ? context_.names.pointees().at(root->variable).table : context_.nameOf(*root);
      const Interval bytes = isRows ? rowRange(*root, false) : hull(*root);
      const Interval positions = isRows ? rowRange(*root, true) : Interval{0, -2};
      if (start == nullptr || !bytes.lower || !bytes.upper || !positions.lower || !positions.upper)
        throw overlap(root->isWritten() ? *root : example, *root);
      const Poly count = *positions.upper - *positions.lower + 1;
      llvm::append_values(operands, addressOf(*start) + *positions.lower * 8,
                          isRows ? values_.max(count, 0) : count, *bytes.lower, *bytes.upper,
                          Poly(root->isWritten() ? 1 : 0));
    }
    context_.require({TestKind::Apart,
                      values_.intern({.kind = AtomKind::Disjoint, .operands = operands}),
                      example.variable});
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
      const Targets targets = context_.targets(root);
      // One place in the text can allocate many blocks.
      return !targets.anywhere && targets.known.size() == 1 &&
                     root.extent.storage->kind != ir::StorageKind::Pointee
                 ? targets.known.begin()->offset
                 : std::nullopt;
    };
    if (const auto from = onlyOffset(a), to = onlyOffset(b); from && to)
      return *to - *from;
    const ir::Variable *from = context_.nameOf(a);
    const ir::Variable *to = context_.nameOf(b);
    if (from == nullptr || to == nullptr)
      return std::nullopt;
    return addressOf(*to) - addressOf(*from);
  }

  Poly addressOf(const ir::Variable &variable) {
    return values_.intern({.kind = AtomKind::Address, .variable = &variable});
  }

  /// The positions in their table of the rows that a root uses, or the bytes within them.
  Interval rowRange(const Root &root, bool positions) {
    Interval total;
    for (const Use &use : root.uses) {
      const Place &place = use.access->place;
      const Poly &position = place.subscripts.back().index;
      const Poly value = positions ? position : place.offset() - position * RowStride;
      Interval range = domains_.range(*use.step, value, false);
      if (!range.lower || !range.upper)
        range = domains_.range(*use.step, value, true);
      if (!range.lower || !range.upper)
        return {};
      const Poly last = *range.upper + (positions ? 0 : use.access->type.bytes - 1);
      total = {values_.min(total.lower.value_or(*range.lower), *range.lower),
               values_.max(total.upper.value_or(last), last)};
    }
    return total;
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
    // C lets a caller pass one array for two pointers, and callers do.
    if (a.extent.storage->kind == ir::StorageKind::Pointee &&
        b.extent.storage->kind == ir::StorageKind::Pointee)
      return a.uses.size() + b.uses.size() <= MostUsesAsOne;
    const Targets others = context_.targets(b);
    return llvm::any_of(context_.targets(a).known, [&](const Target &one) {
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
    if (restsOnOrder(both))
      return 0;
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

  std::vector<Root *> nearRows;
  const auto isRows = [&](const Root &root) {
    return context.names.isRows(*root.variable) || isInTable(root, context);
  };
  if (context.facts.readsTables)
    separateTables(roots, context);
  for (Root &root : roots)
    if (!context.facts.readsTables && llvm::any_of(roots, [&](const Root &other) {
          return (isRows(root) || isRows(other)) && (root.isWritten() || other.isWritten()) &&
                 context.mayShareBlock(root, other);
        }))
      nearRows.push_back(&root);
  if (const auto example =
          llvm::find_if(nearRows, [](const Root *root) { return root->isWritten(); });
      example != nearRows.end())
    separator.separateRows(nearRows, **example);
  // The members of a block are in order, so each need only stay below the next that matters.
  std::vector<bool> boundedBelow(roots.size());
  for (std::size_t i = 0; i < roots.size(); ++i) {
    bool boundedAbove = false;
    for (std::size_t j = i + 1; j < roots.size(); ++j) {
      Root &a = roots[i];
      Root &b = roots[j];
      if ((!written[i] && !written[j]) || isRows(a) || isRows(b))
        continue;
      if (a.extent.storage == b.extent.storage) {
        if (!boundedAbove || !boundedBelow[j])
          separator.separateMembers(a, b);
        boundedAbove = boundedBelow[j] = true;
      } else if (context.mayShareBlock(a, b) && !isCalleesOwn(a, context) &&
                 !isCalleesOwn(b, context)) {
        separator.separateBlocks(a, b, shared[i] && shared[j]);
      }
    }
  }
}

} // namespace quern::analysis
