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

std::optional<Poly> greatestOf(const Positions &positions, Nest &nest) {
  std::optional<Poly> greatest;
  for (const auto &[id, position] : positions) {
    const auto upper = nest.range(id, position).upper;
    if (!upper)
      return std::nullopt;
    greatest = nest.values().max(greatest.value_or(*upper), *upper);
  }
  return greatest;
}

/// Whether the array has the rows that threads copy to and from it, which may be those of any
/// position away from the chain's two ends. `start` is the first byte that position 0 uses.
Poly spansChain(Root root, const Poly &start, std::int64_t halo, Nest &nest, const Chain &chain) {
  Values &values = nest.values();
  // Only an access that is sure to happen shows that its element exists.
  auto guard = root.uses.front().step->guard;
  llvm::erase_if(guard, [&](const Poly &condition) { return values.depth(condition) > 0; });
  std::erase_if(root.uses, [&](const Use &use) {
    return llvm::any_of(use.step->guard, [&](const Poly &condition) {
      return !llvm::is_contained(guard, condition);
    });
  });
  const auto rising = greatestOf(chain.rising, nest);
  const auto falling = greatestOf(chain.falling, nest);
  if (root.uses.empty() || !rising || !falling)
    return 0;
  const auto [lower, upper] = byteRange(root, nest.domains(), false);
  if (!lower || !upper)
    return 0;
  const Poly &stride = root.strides.back();
  const std::int64_t rim = chain.ends + chain.seam;
  Poly spans = values.both(values.atLeast(start + (-*falling + rim + halo + 1) * stride, *lower),
                           values.atLeast(*upper + 1, start + (*rising - rim) * stride));
  for (const Poly &condition : guard)
    spans = values.both(spans, condition);
  return spans;
}

} // namespace

std::int64_t contractArrays(Nest &nest, const Chain &chain) {
  const LoopContext &context = nest.context();
  std::int64_t tallest = 0;
  std::vector<Test> tests;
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
    if (!start || (origin && !origin->isWholeBlock))
      continue;
    const Poly firstByte = *start + *first * root.strides.back();
    const Poly spans = spansChain(root, firstByte, std::max<std::int64_t>(*more, 1), nest, chain);
    if (spans == 0 || !adoptPrivate(root, context))
      continue;
    tests.push_back({TestKind::Pays, spans});
    Sharing &sharing = context.facts.sharings.back();
    sharing.role = Role::Window;
    sharing.firstByte = firstByte;
    sharing.lastByte = sharing.firstByte + root.strides.back() - 1;
    tallest = std::max(tallest, *more);
  }
  // A window of one row carries nothing from tile to tile.
  if (tallest > 0)
    llvm::copy_if(tests, std::back_inserter(context.facts.tests),
                  [](const Test &test) { return test.holds != 1; });
  return tallest;
}

} // namespace quern::analysis
