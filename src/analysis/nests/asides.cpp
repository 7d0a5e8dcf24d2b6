#include "analysis/nests/asides.h"

#include "analysis/program/clocks.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace quern::analysis {
namespace {

/// A statement with a longer loop in it is worth threads of its own.
constexpr std::int64_t LongestLoop = 64;

bool isInLoop(const Nest &nest, UnitId id) { return nest.unit(id).loops.size() > 1; }

std::optional<Fold> asFold(const Root &root, std::optional<WebId> web, Nest &nest) {
  const LoopContext &context = nest.context();
  std::vector<Use> terms;
  llvm::copy_if(root.uses, std::back_inserter(terms),
                [&](const Use &use) { return isInLoop(nest, nest.unitOf(use)); });
  if (terms.empty() || !foldsInAnyOrder(terms, context))
    return std::nullopt;
  const Access &first = *terms.front().access;
  Fold fold{*first.update, web, web ? root.variable : context.nameOf(root), first.place.offset()};
  for (const Use &use : terms) {
    const auto mention = nest.mentionOf(use);
    if (!mention)
      return std::nullopt;
    fold.mentions.insert(*mention);
  }
  const bool isNamed = fold.variable != nullptr && fold.variable->type == first.type &&
                       nest.values().depth(fold.offset) == 0 &&
                       divide(fold.offset, first.type.bytes).remainder == 0;
  // The launcher reaches it whether or not the loops do.
  const bool exists = root.isScalar() || terms.front().step->guard.empty();
  return isNamed && exists && (!web || nest.structure().webs[*web].isReplaceable)
             ? std::optional(std::move(fold))
             : std::nullopt;
}

/// Drops the candidates that must follow a unit that is none, or with `isAfter`, precede one.
std::set<UnitId> keepMovable(std::set<UnitId> candidates, bool isAfter, Nest &nest) {
  for (bool changed = true; std::exchange(changed, false);)
    for (const NestDependence &dependence : nest.dependences())
      if (!candidates.contains(isAfter ? dependence.to : dependence.from))
        changed |= candidates.erase(isAfter ? dependence.from : dependence.to) > 0;
  return candidates;
}

bool timesOnlyMeasure(Nest &nest) {
  std::vector<const ir::Variable *> timers;
  for (const auto [id, steps] : llvm::enumerate(nest.skeleton().steps))
    if (llvm::any_of(steps, [](const Step *step) { return step->readsClock; }))
      for (const auto &[root, web] : nest.usesOf(id))
        if (root.isWritten())
          llvm::append_range(timers, namesInText(*root.variable, nest.context().names.pointees()));
  return timers.empty() || areOnlyPrinted(timers, nest.context().graph);
}

} // namespace

bool isLight(const Nest &nest, UnitId id) {
  const Values &values = *nest.context().facts.values;
  return !isInLoop(nest, id) && llvm::all_of(nest.skeleton().steps[id], [&](const Step *step) {
    return llvm::all_of(llvm::drop_begin(step->counters), [&](AtomId counter) {
      return values[counter].upper.value_or(LongestLoop).constant().value_or(LongestLoop) <
             LongestLoop;
    });
  });
}

bool foldsInAnyOrder(llvm::ArrayRef<Use> uses, const LoopContext &context) {
  const Access &first = *uses.front().access;
  const auto isAlike = [&](const Use &use) {
    const Update *update = use.access->update;
    return update != nullptr && use.shift == 0 && update->op == first.update->op &&
           update->comparison == first.update->comparison && use.access->type == first.type &&
           use.access->place.offset() == first.place.offset() &&
           ignoresOrder(*update, first.type, context.domains.trace());
  };
  if (!llvm::all_of(uses, isAlike))
    return false;
  // Regrouping a product changes where it overflows, which is more than rounding.
  const UpdateOp op = first.update->op;
  return ir::isIntegral(first.type) || (op != UpdateOp::Sum && op != UpdateOp::Product) ||
         (op == UpdateOp::Sum && first.type.kind == ir::TypeKind::Real &&
          first.type.bytes >= context.regroupedBytes);
}

std::optional<Asides> findAsides(Nest &nest) {
  const Structure &structure = nest.structure();
  Asides asides;
  // These can be nowhere else.
  std::set<UnitId> required;
  const auto addFold = [&](const Root &root, std::optional<WebId> web) {
    auto fold = asFold(root, web, nest);
    if (!fold)
      return;
    for (const Use &use : root.uses)
      if (!isInLoop(nest, nest.unitOf(use)))
        required.insert(nest.unitOf(use));
    if (web)
      asides.passed.insert(*web);
    nest.letLoopsFold(root);
    asides.folds.push_back(std::move(*fold));
  };
  for (const Root &root : nest.memory().shared)
    addFold(root, std::nullopt);
  for (const auto [id, web] : llvm::enumerate(structure.webs))
    if (web.scope == 0 && !web.isRepeated)
      addFold(nest.skeleton().webs[id], id);

  std::set<UnitId> candidates;
  for (const auto [id, unit] : llvm::enumerate(structure.units)) {
    if (unit.isOrdered)
      required.insert(id);
    if ((required.contains(id) || unit.standsApart) && isLight(nest, id))
      candidates.insert(id);
  }
  asides.after = keepMovable(candidates, true, nest);
  // A timer that starts ahead of the loops must still do so.
  for (const UnitId id : keepMovable(candidates, false, nest))
    if (!asides.after.contains(id) ||
        llvm::all_of(llvm::seq(id), [&](UnitId earlier) { return !isInLoop(nest, earlier); })) {
      asides.before.insert(id);
      asides.after.erase(id);
    }
  for (const NestDependence &dependence : nest.dependences())
    if (dependence.web &&
        (asides.before.contains(dependence.from) != asides.before.contains(dependence.to) ||
         asides.after.contains(dependence.from) != asides.after.contains(dependence.to)))
      asides.passed.insert(*dependence.web);
  const bool holds =
      llvm::all_of(required, [&](UnitId id) { return asides.contains(id); }) &&
      llvm::all_of(asides.passed, [&](WebId id) { return structure.webs[id].isReplaceable; });
  return holds && timesOnlyMeasure(nest) ? std::optional(std::move(asides)) : std::nullopt;
}

bool mayStandAside(const Step &step) {
  return step.isOrdered && llvm::all_of(step.effects, [](const Obstacle &effect) {
           return effect.kind == ObstacleKind::Output;
         });
}

bool isWorthKeeping(const Step &step, Domains &domains) {
  const Values &values = domains.values();
  bool guardsLoop = false;
  std::set<const ir::Storage *> guarded;
  std::set<const ir::Storage *> swept;
  forEachStep(domains.trace().loop, [&](const Step &other) {
    const bool isGuarded = llvm::is_contained(other.guard, step.guard.back());
    guardsLoop |= isGuarded && other.counter;
    for (const Access &access : other.accesses) {
      if (isGuarded)
        guarded.insert(access.place.variable->storage);
      if (access.writes && values.depth(access.place.offset()) > 1)
        swept.insert(access.place.variable->storage);
    }
  });
  // To rule out a timer would rule out the loops that it times.
  if (step.readsClock && guardsLoop)
    return true;
  // A report every so many steps is easy to move only if it leaves the loops' arrays alone.
  const bool recurs = values.anyAtom(step.guard.back(), [&](AtomId id) {
    return values[id].kind == AtomKind::Modulo || values[id].kind == AtomKind::Remainder;
  });
  return recurs && !guardsLoop &&
         llvm::none_of(guarded, [&](const ir::Storage *block) { return swept.contains(block); });
}

bool sharePassedScalars(const Skeleton &skeleton, Memory &memory, LoopFacts &facts) {
  const auto mustShare = [&](const Root &root) {
    return root.isScalar() && llvm::any_of(skeleton.structure.webs, [&](const Web &web) {
             return web.variable == root.variable && web.scope == 0 && !web.isRepeated &&
                    !web.isReplaceable;
           });
  };
  for (const Root &root : llvm::make_filter_range(memory.privates, mustShare)) {
    memory.shared.push_back(root);
    std::erase_if(facts.sharings, [&](const Sharing &sharing) {
      return sharing.extent == root.extent || sharing.leader == root.variable;
    });
  }
  return std::erase_if(memory.privates, mustShare) > 0;
}

} // namespace quern::analysis
