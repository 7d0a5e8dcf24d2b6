#include "analysis/nests/memory.h"

#include "analysis/loops/overlap.h"
#include "analysis/loops/sharing.h"
#include "analysis/nests/webs.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

bool isAbsolute(const ir::ExprPtr &value) {
  return value->as<ir::Intrinsic>() != nullptr &&
         value->as<ir::Intrinsic>()->op == ir::IntrinsicOp::Abs;
}

/// Whether it is an absolute value, or a scalar that holds one wherever the update reads it.
bool isMagnitude(const ir::ExprPtr &value, const Update &update, const Trace &trace) {
  const auto *ref = value->as<ir::Ref>();
  if (ref == nullptr || ref->base || ref->variable->isArray())
    return isAbsolute(value);
  bool holds = true;
  const Step *setter = nullptr;
  forEachStep(trace.loop, [&](const Step &step) {
    if (llvm::is_contained(step.statements, update.assignment))
      holds &= setter != nullptr && setter->counters == step.counters &&
               std::ranges::mismatch(setter->guard, step.guard).in1 == setter->guard.end();
    for (const Access &access : step.accesses)
      if (const auto *assign = access.stmt->as<ir::Assign>();
          access.writes && Extent::of(*access.place.variable).overlaps(Extent::of(*ref->variable)))
        setter =
            assign != nullptr && access.place.variable == ref->variable && isAbsolute(assign->value)
                ? &step
                : nullptr;
  });
  return holds;
}

/// Keeps what `decide` adds to the facts, if it returns true.
bool adopt(LoopFacts &facts, llvm::function_ref<bool()> decide) {
  const std::size_t tests = facts.tests.size();
  const std::size_t sharings = facts.sharings.size();
  try {
    if (decide())
      return true;
  } catch (const Obstacle &) { // NOLINT(*-empty-catch): it is shared, then.
  }
  facts.tests.resize(tests);
  facts.sharings.resize(sharings);
  return false;
}

bool adoptReduction(Root root, const LoopContext &context) {
  return root.uses.front().access->update != nullptr && adopt(context.facts, [&] {
           return !decideSharing(root, context) &&
                  context.facts.sharings.back().role == Role::Reduction &&
                  ignoresOrder(context.facts.sharings.back().update, root.variable->type,
                               context.domains.trace());
         });
}

/// Whether only inner loops use it, and each begins with a write.
bool isWrittenFirstInEachLoop(const Root &root) {
  std::set<AtomId> seen;
  return llvm::all_of(root.uses, [&](const Use &use) {
    return use.step->counters.size() > 1 &&
           (!seen.insert(use.step->counters[1]).second || use.access->writes);
  });
}

bool isWorkArray(const Root &root, bool isParallel, Domains &domains) {
  if (!isParallel && !isWrittenFirstInEachLoop(root))
    return false;
  const Step &loop = domains.trace().loop;
  const auto isInner = [&](const RootWeb &web) { return web.scope != &loop; };
  return isPrivateTo(loop, root, domains) &&
         (isParallel ||
          llvm::all_of(findWebs(root, domains, [](const Site *) { return true; }), isInner));
}

bool adoptPrivate(Root root, bool mayBeLive, const LoopContext &context) {
  return adopt(context.facts, [&] {
    if (!privatize(root, context))
      return false;
    Sharing &sharing = context.facts.sharings.back();
    if (sharing.role != Role::Private || sharing.readsInitial)
      return false;
    // The closer look traces every procedure that may run later.
    if (sharing.isLive && !sharing.isScalar && !root.hasDeadUses)
      sharing.isLive =
          root.extent.storage->kind == ir::StorageKind::Pointee ||
          context.regions.isLiveAfter(context.host, context.stretch, *sharing.variable);
    return !sharing.isLive || mayBeLive;
  });
}

} // namespace

bool ignoresOrder(const Update &update, ir::Type type, const Trace &trace) {
  return update.op != UpdateOp::Compare ||
         (update.companions.empty() && !update.passesNaN &&
          (ir::isIntegral(type) ||
           isMagnitude(update.assignment->as<ir::Assign>()->value, update, trace)));
}

bool adoptCopies(Root root, const LoopContext &context) {
  return adopt(context.facts, [&] { return giveCopies(root, context); });
}

Memory classifyMemory(std::vector<Root> &roots, bool isParallel, bool isLockstep,
                      const LoopContext &context) {
  Domains &domains = context.domains;
  const ir::Variable *index = domains.trace().sites.front().stmt->as<ir::Loop>()->index;
  Memory memory;
  for (Root &root : roots) {
    if (!root.isWritten())
      continue;
    checkViews(root);
    for (Poly &span : shapeWithSpans(root, domains))
      context.require({TestKind::Bounds, std::move(span), root.variable});
    if (context.isLocal(root))
      memory.locals.push_back(root);
    else if (!isLockstep && root.isScalar() && adoptReduction(root, context))
      memory.reductions.push_back(root);
    else if ((root.isScalar() || isWorkArray(root, isParallel, domains)) &&
             adoptPrivate(root, isLockstep && root.variable == index, context))
      memory.privates.push_back(root);
    else
      memory.shared.push_back(root);
  }
  std::erase_if(roots, [&](const Root &root) { return context.isLocal(root); });
  separateRoots(roots, std::vector<bool>(roots.size()), context);
  return memory;
}

} // namespace quern::analysis
