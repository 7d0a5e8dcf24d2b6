#include "analysis/loops/context.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// The byte offsets from `variable` that stay within some block in which it may lie.
Interval blockLimits(const Targets &targets, const CallGraph &graph) {
  std::int64_t before = 0;
  std::int64_t after = 0;
  for (const Target &target : targets.known) {
    // Code outside may declare a larger block.
    if (target.storage->bytes == 0 ||
        (graph.isVisibleOutside(*target.storage) && target.storage->source == nullptr))
      return {};
    before = std::max(before, target.offset.value_or(target.storage->bytes));
    after = std::max(after, target.storage->bytes - target.offset.value_or(0));
  }
  return targets.anywhere || targets.known.empty() ? Interval{} : Interval{-before, after - 1};
}

bool startsHeapBlock(const Targets &targets) {
  return !targets.anywhere && !targets.known.empty() &&
         llvm::all_of(targets.known, [](const Target &target) {
           return target.storage->kind == ir::StorageKind::Pointee && target.offset == 0;
         });
}

} // namespace

Targets LoopContext::targets(const Root &root) const {
  Targets all;
  for (const ir::Variable *name : namesInText(*root.variable, names.pointees())) {
    Targets more = graph.targets(*name);
    all.known.merge(more.known);
    all.anywhere |= more.anywhere;
  }
  return all;
}

bool LoopContext::mayShareBlock(const Root &a, const Root &b) const {
  return llvm::any_of(namesInText(*a.variable, names.pointees()), [&](const ir::Variable *one) {
    return llvm::any_of(namesInText(*b.variable, names.pointees()), [&](const ir::Variable *other) {
      return graph.mayShareBlock(*one, *other, host);
    });
  });
}

bool LoopContext::isLocal(const Root &root) const {
  const ir::Storage *storage = root.variable->storage;
  const bool isOfCall =
      (storage->kind == ir::StorageKind::Automatic || storage->kind == ir::StorageKind::Dummy) &&
      llvm::any_of(domains.trace().sites, [&](const Site &site) {
        return site.procedure == storage->owner && site.procedure != &host;
      });
  return isOfCall || facts.locals.contains(storage) || facts.scratch.contains(storage);
}

void LoopContext::require(Test test) const {
  if (test.holds != 1 &&
      llvm::none_of(facts.tests, [&](const Test &known) { return known.holds == test.holds; }))
    facts.tests.push_back(std::move(test));
}

const ir::Variable *LoopContext::nameOf(const Root &root) const {
  for (const Use &use : root.uses)
    if (use.shift == 0)
      if (const ir::Variable *name = names.find(*use.access->place.variable))
        return name;
  return nullptr;
}

Interval LoopContext::hull(Root &root) const {
  const ir::Variable &variable = *root.variable;
  if (root.isScalar())
    return {0, variable.type.bytes - 1};
  Values &values = domains.values();
  if (root.strides.empty())
    shapeLoosely(root, values);
  for (const Poly &stride : root.strides)
    require({TestKind::Bounds, values.atLeast(stride, 1), &variable});
  Interval range = byteRange(root, domains, false);
  const auto size = domains.trace().sizes.find(variable.storage);
  const bool isAllocation = size != domains.trace().sizes.end() &&
                            values.depth(size->second) == 0 && !ir::isBorrowed(*variable.storage);
  const bool fillsBlock = isAllocation || (!ir::isBorrowed(*variable.storage) &&
                                           ir::constantBytes(variable) == variable.storage->bytes);
  if ((!range.lower || !range.upper) && !fillsBlock) {
    const Interval scanned = byteRange(root, domains, true);
    range = {range.lower ? range.lower : scanned.lower, range.upper ? range.upper : scanned.upper};
  }
  const Targets starts = targets(root);
  root.coversBlock = (!range.lower || !range.upper) && !fillsBlock;
  facts.coversBlock |=
      root.coversBlock && llvm::any_of(starts.known, [](const Target &target) {
        return target.storage->kind == ir::StorageKind::Common || target.offset != 0;
      });
  Interval limits = isAllocation ? Interval{0, size->second - 1} : blockLimits(starts, graph);
  if (startsHeapBlock(starts) && nameOf(root) != nullptr)
    limits = {0,
              values.intern({.kind = AtomKind::Capacity, .variable = &variable, .lower = 0}) - 1};
  const bool startsBefore =
      range.lower && limits.lower && values.isNonNegative(*limits.lower - *range.lower);
  return {range.lower && !startsBefore ? range.lower : limits.lower,
          range.upper ? range.upper : limits.upper};
}

} // namespace quern::analysis
