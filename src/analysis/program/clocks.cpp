#include "analysis/program/clocks.h"

#include "analysis/program/readers.h"
#include "ir/clocks.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace quern::analysis {
namespace {

ir::ExprPtr withoutConversions(ir::ExprPtr expr) {
  while (expr->as<ir::Unary>() != nullptr &&
         (expr->as<ir::Unary>()->op == ir::UnaryOp::Convert ||
          expr->as<ir::Unary>()->op == ir::UnaryOp::Parentheses))
    expr = expr->as<ir::Unary>()->operand;
  return expr;
}

/// The named variable or element that a pointer plainly leads to, or null.
ir::ExprPtr addressedBy(const ir::ExprPtr &pointer) {
  const auto *address = withoutConversions(pointer)->as<ir::Unary>();
  return address != nullptr && address->op == ir::UnaryOp::Address &&
                 !address->operand->as<ir::Ref>()->base
             ? address->operand
             : nullptr;
}

/// Follows values from variable to variable, regardless of order.
class Follower {
public:
  Follower(llvm::ArrayRef<const ir::Variable *> variables, const CallGraph &graph)
      : graph_(graph), timers_(variables.begin(), variables.end()) {}

  bool findSteering() {
    for (std::size_t known = 0; known != timers_.size() && !steers_;) {
      known = timers_.size();
      for (const ir::Procedure *procedure : graph_.topDown())
        for (const ir::Stmt &stmt : procedure->body)
          visit(stmt, false);
    }
    return steers_;
  }

private:
  bool isTimer(const ir::Variable &variable) {
    auto &[checked, found] = answers_[&variable];
    for (; !found && checked < timers_.size(); ++checked)
      found = timers_[checked] == &variable || mayMeet(variable, *timers_[checked], graph_);
    return found;
  }

  bool isTime(const ir::ExprPtr &expr) {
    if (const auto *ref = expr->as<ir::Ref>())
      return isTimer(*ref->variable);
    if (const auto *call = expr->as<ir::Call>(); call != nullptr && isKnown(*call))
      return call->target->result != nullptr && isTimer(*call->target->result);
    // An address says nothing of the value there.
    return expr->type.kind != ir::TypeKind::Pointer && anyIsTime(ir::operands(*expr));
  }

  bool anyIsTime(llvm::ArrayRef<ir::ExprPtr> exprs) {
    return llvm::any_of(exprs, [&](const ir::ExprPtr &expr) { return isTime(expr); });
  }

  void visit(const ir::ExprPtr &expr) {
    const auto *binary = expr->as<ir::Binary>();
    const auto *call = expr->as<ir::Call>();
    if (const auto *ref = expr->as<ir::Ref>())
      steers_ |= anyIsTime(ref->subscripts);
    // An interval may shrink to 0.
    else if (binary != nullptr && binary->op == ir::BinaryOp::Divide && ir::isIntegral(expr->type))
      steers_ |= isTime(binary->right);
    else if (call != nullptr && isKnown(*call))
      for (const auto [dummy, argument] : llvm::zip(call->target->dummies, call->arguments))
        if (isTime(argument))
          timers_.insert(dummy);
  }

  /// With `isChosen`, a time decides whether it runs.
  void visit(const ir::Stmt &stmt, bool isChosen) {
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) { visit(expr); });
    const auto *opaque = stmt.as<ir::OpaqueStmt>();
    if (const auto *assign = stmt.as<ir::Assign>()) {
      if (isChosen || isTime(assign->value))
        timers_.insert(assign->target->as<ir::Ref>()->variable);
    } else if (const auto *branch = stmt.as<ir::If>()) {
      isChosen |= isTime(branch->condition);
    } else if (stmt.as<ir::Output>() == nullptr && (opaque == nullptr || !opaque->isOutput)) {
      steers_ |= isChosen || (stmt.as<ir::CallStmt>() == nullptr && opaque == nullptr &&
                              anyIsTime(ir::operands(stmt)));
    }
    for (const ir::Block *block : ir::blocks(stmt))
      for (const ir::Stmt &inner : *block)
        visit(inner, isChosen);
  }

  const CallGraph &graph_;
  llvm::SetVector<const ir::Variable *> timers_;
  /// For each variable, how many of the timers it has been compared with, and whether it is one.
  std::map<const ir::Variable *, std::pair<std::size_t, bool>> answers_;
  bool steers_ = false;
};

} // namespace

bool readsClock(const ir::Call &call) {
  if (call.target != nullptr)
    return false;
  if (ir::isIntrinsicClock(call))
    return true;
  if (call.name == "omp_get_wtime" || llvm::StringRef(call.name).equals_insensitive("mpi_wtime"))
    return call.arguments.empty();
  return call.byValue &&
         llvm::is_contained({"clock", "time", "gettimeofday", "clock_gettime"}, call.name) &&
         llvm::all_of(call.arguments, [](const ir::ExprPtr &argument) {
           return withoutConversions(argument)->as<ir::IntLiteral>() != nullptr ||
                  addressedBy(argument);
         });
}

std::vector<ir::ExprPtr> clockTargets(const ir::Call &call) {
  std::vector<ir::ExprPtr> targets;
  for (const ir::ExprPtr &argument : call.arguments)
    if (ir::ExprPtr target = argument->as<ir::Ref>() != nullptr ? argument : addressedBy(argument))
      targets.push_back(std::move(target));
  return targets;
}

bool areOnlyPrinted(llvm::ArrayRef<const ir::Variable *> variables, const CallGraph &graph) {
  return !Follower(variables, graph).findSteering();
}

} // namespace quern::analysis
