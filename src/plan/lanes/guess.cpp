#include "plan/lanes/guess.h"

#include "ir/walk.h"
#include "plan/lanes/form.h"
#include "plan/outlining.h"

namespace quern::plan {
namespace {

using analysis::Role;

/// The arrays and pointers that the loop's own text subscripts with its index.
std::set<const ir::Storage *> indexedBy(const ir::Loop &loop) {
  std::set<const ir::Storage *> indexed;
  ir::forEachStmt(loop.body, [&](const ir::Stmt &stmt) {
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      const auto *ref = expr->as<ir::Ref>();
      if (ref == nullptr || !ir::mentions(expr, loop.index) || ref->variable == loop.index)
        return;
      const ir::Variable *pointer = ref->base ? scalarOf(ref->base) : nullptr;
      indexed.insert((pointer != nullptr ? pointer : ref->variable)->storage);
    });
  });
  return indexed;
}

} // namespace

analysis::LoopFacts guessFacts(const ir::Stmt &loop, const ir::Procedure &host,
                               const LoopPlan &outer, const analysis::CallGraph &graph) {
  const analysis::LoopFacts &around = *outer.facts;
  const auto indexed = indexedBy(*loop.as<ir::Loop>());
  analysis::LoopFacts facts;
  facts.executed = around.executed;
  facts.scratch = around.scratch;
  facts.locals = analysis::iterationLocals(host, *loop.as<ir::Loop>());
  for (const analysis::Sharing &sharing : around.sharings)
    if (isFolded(sharing))
      facts.sharings.push_back(sharing);
    else if (sharing.role == Role::Redirected && &host == outer.host &&
             !indexed.contains(sharing.variable->storage))
      llvm::append_values(facts.sharings, sharing, *sharingOf(*sharing.leader, around));
  const analysis::Summary summary = graph.summarize(loop);
  for (const ir::Variable *variable : summary.written) {
    const ir::Storage *storage = variable->storage;
    const bool isScalar = !variable->isArray() && variable->type.kind != ir::TypeKind::Other;
    const bool isWorkSpace = sharingOf(*variable, around) != nullptr ||
                             around.locals.contains(storage) ||
                             (&host != outer.host && storage->owner == &host);
    if (storage->kind != ir::StorageKind::Pointee && !facts.locals.contains(storage) &&
        sharingOf(*variable, facts) == nullptr &&
        (isScalar || (isWorkSpace && !indexed.contains(storage))))
      facts.sharings.push_back({.variable = variable,
                                .extent = analysis::Extent::of(*variable),
                                .isScalar = isScalar,
                                .lastByte = ir::constantBytes(*variable).value_or(1) - 1});
  }
  return facts;
}

} // namespace quern::plan
