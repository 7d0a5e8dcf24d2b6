// Consecutive statements of the user's, which are studied as a loop of one iteration.
#pragma once

#include "plan/plan.h"

namespace quern::plan {

/// All that one statement of the user's became, or several.
using Code = llvm::ArrayRef<ir::Stmt>;
using Statements = std::vector<Code>;

/// The longest runs of neighbouring statements that `joins` accepts, and around which code can be
/// inserted. With `bridges`, a run goes on through statements that have no span.
std::vector<Statements> findRuns(Code block, llvm::function_ref<bool(Code)> joins,
                                 bool bridges = false);

inline llvm::ArrayRef<const ir::Variable *> declaredBy(const ir::Stmt &stmt) {
  return stmt.span ? llvm::ArrayRef(stmt.span->declared) : llvm::ArrayRef<const ir::Variable *>();
}

/// Whether it is made of literals and named constants.
bool isConstant(const ir::ExprPtr &value);

/// Whether it has a loop that is made of jumps.
bool jumpsBack(Code body);

/// A plan that has no action yet. If `copy` is not empty, it runs in the place of `code`. For
/// `stops`, see Rewritten.
LoopPlan planSequence(const ir::Procedure &host, Code code, ir::Pool &pool, ir::Block copy = {},
                      const ir::Variable *stops = nullptr);

} // namespace quern::plan
