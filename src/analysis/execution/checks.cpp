// Subscripts that nothing bounds until they are computed, and that are therefore checked then.
//
//   k = int(x(i))         Nothing is known of k, so h(k) could be any byte of h's block. With a
//   h(k) = h(k) + 1       check before the statement, it is one of h(1:n).
#include "analysis/execution/machine.h"
#include "ir/walk.h"

namespace quern::analysis {
namespace {

/// Whether it can be evaluated once more, in generated code.
bool isRepeatable(const ir::ExprPtr &expr) {
  return expr && !expr->as<ir::Call>() && !expr->as<ir::OpaqueExpr>() &&
         llvm::all_of(ir::operands(*expr), isRepeatable);
}

/// Whether the subscripts of `ref` have the same values before `stmt` as in it.
bool canCheckBefore(const ir::Stmt &stmt, const ir::Ref &ref, const CallGraph &graph) {
  bool isOwn = false;
  Summary calls;
  ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
    isOwn |= expr->as<ir::Ref>() == &ref;
    if (const auto *call = expr->as<ir::Call>())
      graph.summarize(*call, calls);
  });
  return (stmt.as<ir::Assign>() || stmt.as<ir::If>()) && isOwn && calls.written.empty() &&
         llvm::all_of(ref.subscripts, isRepeatable);
}

} // namespace

Poly Machine::checked(const ir::Ref &ref, std::size_t dimension, const Place &place, Poly value) {
  if (!approach_.checksSubscripts || !isRecording() || reporting_ != 0)
    return value;
  const ir::Storage &storage = *place.variable->storage;
  const bool fillsBlock =
      !ir::isBorrowed(storage) &&
      (trace_.sizes.contains(&storage) || ir::constantBytes(*place.variable) == storage.bytes);
  const auto isData = [&](AtomId id) {
    return values_[id].kind == AtomKind::Unknown && values_[id].depth > 0;
  };
  const ir::Dimension &declared = ref.variable->shape[dimension];
  if (fillsBlock || belongsToCall(storage) || !values_.anyAtom(value, isData) ||
      !isRepeatable(declared.lower) || !isRepeatable(declared.upper) ||
      !canCheckBefore(*stmt_, ref, graph_))
    return value;
  const Poly lower = evaluate(declared.lower);
  const Poly upper = evaluate(declared.upper);
  // Old code declares a(1) for an array of any size.
  if (values_.isNonNegative(lower - upper) ||
      (values_.isNonNegative(value - lower) && values_.isNonNegative(upper - value)))
    return value;
  trace_.checks[stmt_].emplace(&ref, dimension);
  return values_.unknown(depth_, lower, upper);
}

} // namespace quern::analysis
