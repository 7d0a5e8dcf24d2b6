#include "analysis/nests/contraction.h"

#include "analysis/nests/webs.h"

namespace quern::analysis {
namespace {

constexpr std::int64_t TallestWindow = 8;

/// The rows that the chain uses, less its rising position.
Interval rowsOf(const Root &root, Nest &nest, const Chain &chain) {
  Values &values = nest.values();
  Interval rows;
  for (const Use &use : root.uses) {
    const UnitId id = nest.unitOf(use);
    if (!chain.rising.contains(id))
      continue;
    std::map<AtomId, Poly> indices;
    for (const auto [coordinate, loop] : llvm::zip(nest.coordinates(), nest.unit(id).loops)) {
      const Step &step = *nest.skeleton().loops[loop];
      indices.emplace(coordinate, step.first + step.stride * Poly::of(*step.counter));
    }
    const Poly row = use.index.back() - values.substitute(chain.rising.at(id), indices);
    if (values.depth(row) > 0 || (root.strides.size() == 1 && use.length > 1))
      return {};
    rows = {values.min(rows.lower.value_or(row), row), values.max(rows.upper.value_or(row), row)};
  }
  return rows;
}

} // namespace

std::int64_t contractArrays(Nest &nest, const Chain &chain) {
  const LoopContext &context = nest.context();
  std::int64_t tallest = 0;
  for (const Root &root : nest.memory().shared) {
    if (root.isScalar() || root.extent.storage->kind == ir::StorageKind::Pointee)
      continue;
    const auto [first, last] = rowsOf(root, nest, chain);
    const auto more = first && last ? (*last - *first).constant() : std::nullopt;
    if (!more || *more > TallestWindow ||
        !isPrivateTo(context.domains.trace().loop, root, context.domains))
      continue;
    Root oneRow = root;
    for (Use &use : oneRow.uses)
      use.index.back() = 0;
    const auto start = byteRange(oneRow, context.domains, false).lower;
    // A window is copied whole, and the rows of a component have other components in them.
    const auto &origin = root.variable->origin;
    if (!start || (origin && !origin->isWholeBlock) || !adoptPrivate(root, context))
      continue;
    Sharing &sharing = context.facts.sharings.back();
    sharing.role = Role::Window;
    sharing.firstByte = *start + *first * root.strides.back();
    sharing.lastByte = sharing.firstByte + root.strides.back() - 1;
    tallest = std::max(tallest, *more);
  }
  return tallest;
}

} // namespace quern::analysis
