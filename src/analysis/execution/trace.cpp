#include "analysis/execution/trace.h"

#include "analysis/execution/machine.h"
#include "ir/walk.h"

#include <limits>

namespace quern::analysis {

Poly Place::offset() const {
  Poly sum;
  for (const Subscript &subscript : subscripts)
    sum += subscript.stride * subscript.index;
  return sum;
}

Extent Extent::of(const ir::Variable &variable) {
  using Limits = std::numeric_limits<std::int64_t>;
  const auto bytes = ir::constantBytes(variable);
  if (variable.storage->kind == ir::StorageKind::Dummy || !bytes)
    return {variable.storage, Limits::min(), Limits::max()};
  return {variable.storage, variable.offset, variable.offset + std::max<std::int64_t>(*bytes, 1)};
}

Names::Names(const ir::Procedure &host, const ir::Block &body) : host_(host) {
  // The loop's own names for COMMON come first.
  ir::forEachStmt(body, [&](const ir::Stmt &stmt) {
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      const auto *ref = expr->as<ir::Ref>();
      if (ref != nullptr && ref->variable->storage->kind == ir::StorageKind::Common)
        find(*ref->variable);
    });
  });
}

const ir::Variable *Names::find(const ir::Variable &variable) {
  const auto serves = [&](const ir::Variable *other) {
    return other->storage == variable.storage && other->offset == variable.offset &&
           other->type == variable.type && other->isArray() == variable.isArray() &&
           other->unmodelled.empty();
  };
  if (variable.storage->kind != ir::StorageKind::Common) {
    if (llvm::is_contained(host_.variables, &variable))
      return &variable;
    const auto found = llvm::find_if(host_.variables, serves);
    return found != host_.variables.end() ? *found : nullptr;
  }
  const Extent extent = Extent::of(variable);
  for (const ir::Variable *known : commons_)
    if (Extent::of(*known).overlaps(extent))
      return serves(known) ? known : nullptr;
  return commons_.emplace_back(&variable);
}

void forEachStep(const Step &step, llvm::function_ref<void(const Step &)> visit) {
  visit(step);
  for (const Step &inner : step.body)
    forEachStep(inner, visit);
}

Trace traceLoop(const CallGraph &graph, const ir::Procedure &host, const ir::Stmt &loop,
                const Guesses &guesses, Names &names, Values &values) {
  return Machine(graph, host, values).traceLoop(loop, guesses, names);
}

Trace traceCall(const CallGraph &graph, const ir::Procedure &procedure, Names &names,
                Values &values) {
  return Machine(graph, procedure, values).traceCall(names);
}

} // namespace quern::analysis
