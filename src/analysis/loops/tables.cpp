#include "analysis/loops/tables.h"

#include "ir/build.h"
#include "ir/tables.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// The root of the rows that the loop reaches through a table, if it uses more than their bounds.
const Root *rowsOf(const Root &table, const std::vector<Root> &roots, const LoopContext &context) {
  const auto found = llvm::find_if(roots, [&](const Root &root) {
    return context.names.isRows(*root.variable) &&
           context.names.pointees().at(root.variable).table->storage == table.extent.storage;
  });
  return found != roots.end() ? &*found : nullptr;
}

Poly addressOf(const Root &root, const Root &example, const Interval &bytes,
               const LoopContext &context) {
  const ir::Variable *name = context.nameOf(root);
  if (name == nullptr || !bytes.lower || !bytes.upper)
    throw Obstacle{.kind = ObstacleKind::Overlap,
                   .variable = example.variable,
                   .other = root.variable,
                   .first = locationOf(example.uses.front()),
                   .second = locationOf(root.uses.front())};
  return context.domains.values().intern({.kind = AtomKind::Address, .variable = name});
}

/// Where the loop's subscripts do not bound the structures that it uses, it may use any.
void addTable(Root &root, const Root *rows, const LoopContext &context,
              std::vector<Poly> &operands) {
  Values &values = context.domains.values();
  shapeLoosely(root, values);
  Interval bytes = byteRange(root, context.domains, false);
  const auto &sizes = context.domains.trace().sizes;
  if (const auto size = sizes.find(root.extent.storage);
      (!bytes.lower || !bytes.upper) && size != sizes.end() && values.depth(size->second) == 0 &&
      ir::constantValue(root.variable->shape.back().upper) != 1)
    bytes = {0, size->second - 1};
  const Poly start = addressOf(root, rows != nullptr ? *rows : root, bytes, context);
  const ir::Dimension &words = root.variable->shape.front();
  const std::int64_t offset = -8 * ir::constantValue(words.lower).value_or(0);
  const std::int64_t stride = offset + (8 * (ir::constantValue(words.upper).value_or(0) + 1));
  const Poly first = values.floor(*bytes.lower, stride);
  const ir::Table table = ir::tableOf(*root.variable).value_or(ir::Table());
  std::int64_t written = 0;
  if (rows != nullptr && rows->isWritten())
    written = context.domains.trace().assignsRows ? 2 : 1;
  llvm::append_values(operands, start + first * stride + offset,
                      values.floor(*bytes.upper, stride) - first + 1, Poly(stride),
                      Poly(table.isPointer ? -table.rank : table.rank), Poly(table.elementBytes),
                      Poly(written));
}

} // namespace

bool isInTable(const Root &root, const LoopContext &context) {
  return context.facts.readsTables &&
         (ir::tableOf(*root.variable) || context.names.isRows(*root.variable));
}

void separateTables(std::vector<Root> &roots, const LoopContext &context) {
  Values &values = context.domains.values();
  std::vector<Poly> operands{0};
  std::vector<std::pair<const Root *, bool>> allRows;
  const Root *example = nullptr;
  for (Root &root : roots) {
    const auto table = ir::tableOf(*root.variable);
    if (!table)
      continue;
    const Root *rows = rowsOf(root, roots, context);
    addTable(root, rows, context, operands);
    operands.front() += 1;
    if (rows != nullptr)
      allRows.emplace_back(rows, table->isPointer);
    if (example == nullptr || (rows != nullptr && rows->isWritten()))
      example = rows != nullptr ? rows : &root;
  }
  if (example == nullptr && context.domains.trace().assumedOfEach.empty())
    return;
  if (example == nullptr)
    example = &roots.front();
  for (Root &root : roots) {
    // A variable that is known to lie in a declared block is no part of an allocation.
    const auto mayMeet = [&](const std::pair<const Root *, bool> &rows) {
      return (root.isWritten() || rows.first->isWritten()) &&
             context.mayShareBlock(*rows.first, root) &&
             (rows.second || context.targets(root).anywhere);
    };
    if (isInTable(root, context) || llvm::none_of(allRows, mayMeet))
      continue;
    const Interval bytes = context.hull(root);
    const Poly start = addressOf(root, *example, bytes, context);
    llvm::append_values(operands, start, Poly(-1), *bytes.lower, *bytes.upper,
                        Poly(root.isWritten() ? 1 : 0));
  }
  context.require(
      {TestKind::Apart,
       values.intern({.kind = AtomKind::Separate, .operands = operands, .type = ir::Logical}),
       example->variable});

  const Trace &trace = context.domains.trace();
  for (const std::vector<Poly> &conditions :
       std::set(trace.assumedOfEach.begin(), trace.assumedOfEach.end())) {
    Atom always{.kind = AtomKind::Always,
                .operands = {Poly::of(context.domains.counter()), trace.loop.trips},
                .type = ir::Logical};
    llvm::append_range(always.operands, conditions);
    context.require({TestKind::Bounds, values.fresh(std::move(always)), example->variable});
  }
}

} // namespace quern::analysis
