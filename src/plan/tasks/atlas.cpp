#include "plan/tasks/atlas.h"

#include "ir/walk.h"
#include "plan/sequences.h"

namespace quern::plan {

llvm::ArrayRef<ir::Stmt> statementsOf(const LoopPlan &plan) {
  return plan.isSequence() ? plan.rewritten->statements : llvm::ArrayRef(*plan.loop);
}

Atlas::Atlas(const Plan &plan) {
  for (const LoopPlan &loop : plan)
    add(loop);
}

void Atlas::add(const LoopPlan &plan) {
  if (!plan.isChanged()) {
    if (plan.action == Action::Refused || plan.action == Action::MostlyOrdered)
      refused_.insert(plan.loop);
    return;
  }
  for (const ir::Stmt &stmt : statementsOf(plan)) {
    std::vector<const LoopPlan *> &plans = changing_[&stmt];
    plans.insert(plan.isSequence() ? plans.begin() : plans.end(), &plan);
  }
}

llvm::ArrayRef<const LoopPlan *> Atlas::changing(const ir::Stmt &stmt) const {
  const auto found = changing_.find(&stmt);
  return found != changing_.end() ? llvm::ArrayRef(found->second) : llvm::ArrayRef<LoopPlan *>();
}

Atlas::Loops Atlas::loopsIn(const ir::Procedure &procedure) {
  // A call that finds this entry is a recursion.
  if (procedures_.try_emplace(&procedure, Loops{true, true}).second) {
    const Loops loops = loopsIn(procedure.body);
    const bool cycles = jumpsBack(procedure.body);
    procedures_[&procedure] = {loops.any || cycles, loops.sequential || cycles};
  }
  return procedures_.at(&procedure);
}

Atlas::Loops Atlas::loopsIn(llvm::ArrayRef<ir::Stmt> code) {
  Loops total;
  for (const ir::Stmt &stmt : code) {
    const bool isParallel = llvm::any_of(changing(stmt), [](auto *plan) { return !plan->graph; });
    const auto add = [&](Loops inner) {
      total = {total.any || inner.any, total.sequential || (inner.sequential && !isParallel)};
    };
    if (stmt.as<ir::Loop>() != nullptr || stmt.as<ir::While>() != nullptr)
      add({true, refused_.contains(&stmt)});
    for (const ir::Block *block : ir::blocks(stmt))
      add(loopsIn(*block));
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      if (const auto *call = expr->as<ir::Call>(); call != nullptr && analysis::isKnown(*call))
        add(loopsIn(*call->target));
    });
  }
  return total;
}

} // namespace quern::plan
