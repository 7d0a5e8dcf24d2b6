#include "analysis/program/repetition.h"

#include "analysis/program/readers.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

using Code = llvm::ArrayRef<ir::Stmt>;

/// The statements of `body` itself that may run between two runs of `inner`, if any.
Code findCycle(Code body, const ir::Stmt &inner) {
  std::map<ir::LabelId, std::size_t> labels;
  std::vector<std::pair<std::size_t, std::size_t>> jumps;
  std::size_t position = 0;
  for (const auto [number, top] : llvm::enumerate(body))
    ir::forEachStmt(top, [&](const ir::Stmt &stmt) {
      position = &stmt == &inner ? number : position;
      std::vector<ir::LabelId> targets;
      if (const auto *label = stmt.as<ir::Label>())
        labels.emplace(label->id, number);
      else if (const auto *jump = stmt.as<ir::Goto>())
        targets = {jump->target};
      else if (const auto *opaque = stmt.as<ir::OpaqueStmt>())
        targets = opaque->jumps;
      for (const ir::LabelId target : targets)
        if (labels.contains(target))
          jumps.emplace_back(labels.at(target), number);
    });
  std::size_t first = position;
  std::size_t last = position;
  for (std::size_t round = 0; round < jumps.size(); ++round)
    for (const auto &[to, from] : jumps)
      if (to <= last && from >= first)
        std::tie(first, last) = std::pair(std::min(first, to), std::max(last, from));
  return first == last && ir::blocks(body[first]).empty() ? Code()
                                                          : body.slice(first, last - first + 1);
}

struct CallSite {
  const ir::Procedure *caller = nullptr;
  const ir::Stmt *stmt = nullptr;
  const ir::Call *call = nullptr;
};

std::vector<CallSite> findCalls(const ir::Procedure &callee, const CallGraph &graph) {
  std::vector<CallSite> sites;
  for (const ir::Procedure *caller : graph.topDown())
    ir::forEachStmt(caller->body, [&](const ir::Stmt &stmt) {
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
        if (const auto *call = expr->as<ir::Call>(); call != nullptr && call->target == &callee)
          sites.push_back({caller, &stmt, call});
      });
    });
  return sites;
}

bool mayAllocate(Code code, std::set<const ir::Stmt *> &seen) {
  bool found = false;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (!seen.insert(&stmt).second)
      return;
    if (const auto *opaque = stmt.as<ir::OpaqueStmt>())
      found |= llvm::any_of(opaque->writes, [](const ir::ExprPtr &written) {
        const ir::Variable &variable = *written->as<ir::Ref>()->variable;
        return variable.origin || !variable.unmodelled.empty();
      });
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      const auto *call = expr->as<ir::Call>();
      const auto *named = expr->as<ir::ProcedureRef>();
      const ir::Procedure *callee = call ? call->target : named ? named->target : nullptr;
      if (callee != nullptr && !callee->body.empty() && !seen.contains(&callee->body.front()))
        found |= mayAllocate(callee->body, seen);
    });
  });
  return found;
}

/// Whether it is a local whose address goes only to scanf and its kin, and that outside `cycle`.
bool isOnlyScanned(const ir::Storage &storage, Code cycle) {
  if (storage.kind != ir::StorageKind::Automatic || storage.owner == nullptr)
    return false;
  const auto isAddress = [&](const ir::ExprPtr &expr) {
    const auto *unary = expr->as<ir::Unary>();
    return unary != nullptr && unary->op == ir::UnaryOp::Address &&
           unary->operand->as<ir::Ref>()->variable->storage == &storage;
  };
  const auto isNamed = [&](const ir::ExprPtr &expr) {
    return expr->as<ir::Ref>() != nullptr && expr->as<ir::Ref>()->variable->storage == &storage;
  };
  std::ptrdiff_t taken = 0;
  std::ptrdiff_t scanned = 0;
  bool isHidden = false;
  ir::forEachStmt(storage.owner->body, [&](const ir::Stmt &stmt) {
    isHidden |= stmt.as<ir::OpaqueStmt>() != nullptr && llvm::any_of(ir::operands(stmt), isNamed);
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      taken += isAddress(expr) ? 1 : 0;
      isHidden |= expr->as<ir::OpaqueExpr>() && llvm::any_of(ir::operands(*expr), isNamed);
      if (const auto *call = expr->as<ir::Call>();
          call != nullptr && call->target == nullptr &&
          llvm::is_contained({"scanf", "fscanf", "sscanf"}, call->name))
        scanned += llvm::count_if(call->arguments, isAddress);
    });
  });
  ir::forEachStmt(cycle, [&](const ir::Stmt &stmt) {
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) { isHidden |= isAddress(expr); });
  });
  return scanned > 0 && taken == scanned && !isHidden;
}

} // namespace

Repetition::Repetition(const ir::Procedure &host, const Stretch &stretch, bool isWithinCall,
                       const CallGraph &graph)
    : graph_(graph) {
  Code cycle = stretch.inside;
  std::vector<Level> levels;
  for (CallSite site{&host, &stretch.last};;) {
    const ir::Procedure &procedure = *site.caller;
    const Code around = findCycle(procedure.body, *site.stmt);
    if (!around.empty() && around.begin() != &stretch.last) {
      cycle = around;
      levels_ = levels;
    }
    if (!procedure.unmodelled.empty())
      return;
    if (isWithinCall || procedure.kind == ir::ProcedureKind::Main)
      break;
    const std::vector<CallSite> sites = findCalls(procedure, graph);
    if (sites.size() != 1 || graph.hasUnknownCallers(procedure) ||
        levels.size() > graph.topDown().size())
      return;
    site = sites.front();
    levels.push_back({&procedure, site.call});
  }
  cycle_ = cycle;
  between_ = graph.summarize(cycle);
  std::set<const ir::Stmt *> seen;
  ir::forEachStmt(stretch.inside, [&](const ir::Stmt &stmt) { seen.insert(&stmt); });
  reallocates_ = mayAllocate(cycle, seen);
}

bool Repetition::isUnwritten(const ir::Variable &variable) const {
  if (isOnlyScanned(*variable.storage, cycle_))
    return llvm::none_of(between_->written, [&](const ir::Variable *written) {
      return written->storage == variable.storage;
    });
  const Targets targets = graph_.targets(variable);
  const bool isExposed = targets.anywhere || llvm::any_of(targets.known, [&](const Target &target) {
                           return target.storage->escapes || graph_.isHandedOut(*target.storage) ||
                                  graph_.isVisibleOutside(*target.storage);
                         });
  return !targets.anywhere && !(isExposed && between_->callsUnknown) &&
         !(variable.origin && reallocates_) &&
         llvm::none_of(between_->written, [&](const ir::Variable *written) {
           return written == &variable || mayMeet(*written, variable, graph_) ||
                  (isExposed && graph_.targets(*written).anywhere);
         });
}

bool Repetition::keeps(const ir::ExprPtr &expr) const {
  if (!between_ || expr->as<ir::Call>() != nullptr || expr->as<ir::OpaqueExpr>() != nullptr ||
      !llvm::all_of(ir::operands(*expr), [&](const ir::ExprPtr &part) { return keeps(part); }))
    return false;
  const auto *ref = expr->as<ir::Ref>();
  if (ref == nullptr || ref->variable->storage->kind == ir::StorageKind::Constant)
    return true;
  const ir::Variable &variable = *ref->variable;
  const ir::Storage &storage = *variable.storage;
  const auto owner =
      llvm::find_if(levels_, [&](const Level &inner) { return inner.procedure == storage.owner; });
  if (storage.kind == ir::StorageKind::Pointee ||
      (variable.origin && !variable.origin->operands.empty()))
    return false;
  if (owner == levels_.end() || storage.kind == ir::StorageKind::Static)
    return isUnwritten(variable);
  const auto &dummies = owner->procedure->dummies;
  const auto dummy = llvm::find(dummies, &variable);
  return dummy != dummies.end() && !storage.escapes &&
         !graph_.summary(*owner->procedure).written.contains(&variable) &&
         keeps(owner->call->arguments.at(dummy - dummies.begin()));
}

} // namespace quern::analysis
