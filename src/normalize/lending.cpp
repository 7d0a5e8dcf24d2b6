#include "normalize/lending.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::normalize {

class Lending::Scan {
public:
  Scan(Lending &lending, const ir::Procedure &function) : lending_(lending), function_(function) {}

  Loan run(const ir::Variable &parameter) {
    hold(parameter);
    for (std::size_t before = 0; before != holders_.size();) {
      before = holders_.size();
      ir::forEachStmt(function_.body, [&](const ir::Stmt &stmt) { visit(stmt); });
    }
    return loan_;
  }

private:
  void raise(Loan loan) { loan_ = std::max(loan_, loan); }

  void hold(const ir::Variable &variable) {
    const ir::Storage &storage = *variable.storage;
    if ((storage.kind != ir::StorageKind::Automatic && storage.kind != ir::StorageKind::Dummy) ||
        storage.escapes || !variable.unmodelled.empty() || &variable == function_.result)
      raise(Loan::Kept);
    else
      holders_.insert(&variable);
  }

  /// Returns whether the value may lead into the lent memory.
  bool visit(const ir::ExprPtr &expr) {
    if (const auto *ref = expr->as<ir::Ref>()) {
      locate(*ref);
      return holders_.contains(ref->variable);
    }
    if (const auto *call = expr->as<ir::Call>()) {
      for (const auto [position, argument] : llvm::enumerate(call->arguments))
        if (visit(argument))
          raise(call->target != nullptr ? lending_.of(*call->target, position) : Loan::Kept);
      return false;
    }
    const auto *unary = expr->as<ir::Unary>();
    if (unary != nullptr && unary->op == ir::UnaryOp::Address)
      return locate(*unary->operand->as<ir::Ref>());
    bool leads = false;
    for (const ir::ExprPtr &operand : ir::operands(*expr))
      leads |= visit(operand);
    const bool isPointer = expr->type.kind == ir::TypeKind::Pointer;
    if (leads &&
        (expr->as<ir::OpaqueExpr>() || (!isPointer && expr->type.kind != ir::TypeKind::Logical)))
      raise(Loan::Kept);
    return leads && isPointer;
  }

  /// Returns whether it may lie in the lent memory.
  bool locate(const ir::Ref &ref) {
    for (const ir::ExprPtr &part : llvm::concat<const ir::ExprPtr>(ref.subscripts, ref.strides))
      visit(part);
    return ref.base && visit(ref.base);
  }

  void visit(const ir::Stmt &stmt) {
    if (const auto *assign = stmt.as<ir::Assign>()) {
      const ir::Ref &target = *assign->target->as<ir::Ref>();
      if (locate(target))
        raise(Loan::Written);
      if (visit(assign->value))
        hold(*target.variable);
      return;
    }
    for (const ir::ExprPtr &operand : ir::operands(stmt))
      if (visit(operand))
        raise(Loan::Kept);
  }

  Lending &lending_;
  const ir::Procedure &function_;
  /// The locals that may hold the pointer, or one that is computed from it.
  std::set<const ir::Variable *> holders_;
  Loan loan_ = Loan::Read;
};

Loan Lending::of(const ir::Procedure &function, std::size_t parameter) {
  const ir::Variable &pointer = *function.dummies[parameter];
  // A recursive call finds the worst.
  const auto [entry, added] = loans_.try_emplace(&pointer, Loan::Kept);
  if (added && function.unmodelled.empty())
    entry->second = Scan(*this, function).run(pointer);
  return entry->second;
}

} // namespace quern::normalize
