#include "analysis/nests/remains.h"

#include "analysis/program/readers.h"
#include "analysis/program/repetition.h"
#include "analysis/regions/dependence.h"
#include "analysis/regions/regions.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

bool isPartOf(const Access &access, const Root &root) {
  return Extent::of(*access.place.variable).overlaps(root.extent);
}

/// Tells the values that may differ between a run and a later one that finds the same array.
class Changes {
public:
  Changes(const Root &root, const LoopContext &context)
      : root_(root), values_(context.domains.values()),
        repetition_(context.host, context.stretch,
                    root.extent.storage->kind == ir::StorageKind::Automatic &&
                        root.extent.storage->owner == &context.host,
                    context.graph) {
    // An allocation that one run avoids may happen in the next, unless nothing has changed.
    forEachStep(context.domains.trace().loop, [&](const Step &step) {
      const auto mayAllocate = [](const Access &access) {
        return access.writes && access.place.variable->origin;
      };
      reallocates_ |= !step.effects.empty() && llvm::any_of(step.accesses, mayAllocate) &&
                      llvm::any_of(step.guard, [&](const Poly &part) { return affect(part); });
    });
  }

  [[nodiscard]] bool affect(const Poly &value) const {
    return values_.anyAtom(value, [&](AtomId id) {
      const Atom &atom = values_[id];
      if (atom.kind == AtomKind::Load)
        return !isOwnBound(*atom.variable) && ((atom.variable->origin && reallocates_) ||
                                               !repetition_.keeps(ir::ref(atom.variable)));
      return atom.kind < AtomKind::Quotient;
    });
  }

private:
  /// An array that is allocated anew has lost its values anyway.
  [[nodiscard]] bool isOwnBound(const ir::Variable &variable) const {
    return variable.origin && !ir::isBorrowed(*root_.extent.storage) &&
           llvm::any_of(root_.variable->shape, [&](const ir::Dimension &dimension) {
             return ir::mentions(dimension.lower, &variable) ||
                    (dimension.upper && ir::mentions(dimension.upper, &variable));
           });
  }

  const Root &root_;
  const Values &values_;
  Repetition repetition_;
  bool reallocates_ = false;
};

/// Where neither this run nor a later one reads what it has not written, be it one that the tests
/// rule out.
Poly needsNoEarlierValues(const Root &root, const LoopContext &context) {
  Domains &domains = context.domains;
  Root whole{root.variable, root.extent};
  forEachStep(domains.trace().loop, [&](const Step &step) {
    for (const Access &access : step.accesses)
      if (isPartOf(access, root))
        whole.uses.push_back(
            {&step, &access, access.place.variable->offset - root.variable->offset});
  });
  if (whole.uses.size() > root.uses.size())
    shapeLoosely(whole, domains.values());
  else
    whole = root;
  if (!whole.uses.front().access->writes)
    return 0;
  const auto isHopeless = [&](const Set &exposed) {
    return !isAvoidable(whereNonEmpty(exposed, whole, domains), domains);
  };
  const Set now = whereNonEmpty(findFlow(whole, domains, isHopeless).exposed, whole, domains);
  if (now.is_empty())
    return 1;
  if (!isAvoidable(now, domains))
    return 0;
  const Changes changes(root, context);
  const Set ever = domains.sets().exists(
      now, [&](const Monomial &monomial) { return changes.affect(Poly(monomial, 1)); });
  return isAvoidable(ever, domains) ? negate(domains.sets().cover(ever)) : 0;
}

/// Whether the next run may read the memory under another name, as it does after a swap, or in code
/// that the trace does not show.
bool mayReturnOtherwise(const Root &root, llvm::ArrayRef<const ir::Variable *> names,
                        const LoopContext &context) {
  std::set<const ir::Variable *> others;
  bool isHidden = false;
  forEachStep(context.domains.trace().loop, [&](const Step &step) {
    for (const Access &access : step.accesses)
      if (!access.writes && !isPartOf(access, root))
        others.insert(access.place.variable);
    isHidden |= llvm::any_of(step.effects, [](const Obstacle &effect) {
      return effect.kind == ObstacleKind::Recursion || effect.kind == ObstacleKind::Unsupported;
    });
  });
  return isHidden || llvm::any_of(others, [&](const ir::Variable *other) {
           for (const ir::Variable *label : namesInText(*other, context.names.pointees()))
             for (const ir::Variable *name : names)
               if (mayMeet(*label, *name, context.graph))
                 return true;
           return false;
         });
}

bool isDeadAfter(const Root &root, const LoopContext &context) {
  std::vector<const ir::Variable *> names = namesInText(*root.variable, context.names.pointees());
  for (const Use &use : root.uses)
    if (const ir::Variable *name = use.access->place.variable;
        name != root.variable && !llvm::is_contained(names, name))
      names.push_back(name);
  if (!mayReturnOtherwise(root, names, context) &&
      !mayBeReadAfter(context.host, context.stretch, names, context.graph, context.liveness))
    return true;
  // The closer look traces every procedure that may run later.
  const ir::Variable *name = context.nameOf(root);
  return root.extent.storage->kind != ir::StorageKind::Pointee && !root.hasDeadUses &&
         name != nullptr && Extent::of(*name) == root.extent &&
         !context.regions.isLiveAfter(context.host, context.stretch, *name);
}

} // namespace

Poly leavesNothing(const Root &root, const LoopContext &context) {
  return root.uses.front().access->writes && isDeadAfter(root, context)
             ? needsNoEarlierValues(root, context)
             : 0;
}

} // namespace quern::analysis
