#include "frontend/fortran/independence.h"

#include "frontend/fortran/linear.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

using ir::ExprPtr;
using ir::StorageKind;
using ir::TypeKind;
using Overlap = Objects::Overlap;

/// Whether a procedure may reach the variable without being passed it.
bool isReachable(const ir::Variable &variable) {
  const ir::Storage &storage = *variable.storage;
  return storage.kind != StorageKind::Constant && (storage.owner == nullptr || storage.escapes);
}

/// Through a pointer, or as a scalar dummy argument that is another name for something.
bool mayMeet(const ir::Variable &a, const ir::Variable &b) {
  const auto mayLead = [](const ir::Variable &from, const ir::Variable &to) {
    const bool isPointer = from.storage->escapes || from.storage->owner == nullptr;
    return ir::isBorrowed(*from.storage) && (isPointer || (!from.isArray() && !to.isArray())) &&
           (isReachable(to) || (!isPointer && ir::isBorrowed(*to.storage)));
  };
  return a.storage == b.storage || (a.type.kind == b.type.kind && (mayLead(a, b) || mayLead(b, a)));
}

class Conflicts {
public:
  Conflicts(const ir::Stmt &nest, const Objects &objects) : nest_(nest), objects_(objects) {
    ir::forEachStmt(nest, [&](const ir::Stmt &stmt) {
      if (const auto *loop = stmt.as<ir::Loop>())
        varying_.insert(loop->index);
      if (const auto *assign = stmt.as<ir::Assign>())
        varying_.insert(assign->target->as<ir::Ref>()->variable);
    });
  }

  Conflict with(const ir::Ref &target) {
    Conflict worst = Conflict::None;
    std::set<const ir::Expr *> wholes;
    forEachExprIn(nest_, [&](const ExprPtr &expr) {
      if (wholes.count(expr.get()) != 0)
        return;
      if (const auto *other = expr->as<ir::Ref>(); other && !isApart(target, *other))
        worst = std::max(worst, isShifted(target, *other) ? Conflict::Shifted : Conflict::Tangled);
      const auto *call = expr->as<ir::Call>();
      // A call that can be followed takes only the parts of a structure, which it also lists.
      if (call != nullptr)
        for (const ExprPtr &argument : call->arguments)
          if (argument->as<ir::Ref>() != nullptr && argument->type.kind == TypeKind::Other)
            wholes.insert(argument.get());
      // A callee may read on from an element that it is passed.
      const auto leadsToTarget = [&](const ExprPtr &argument) {
        const auto *passed = argument->as<ir::Ref>();
        return passed && wholes.count(argument.get()) == 0 &&
               objects_.overlap(*passed->variable, *target.variable) != Overlap::None;
      };
      if (call != nullptr && isReachable(*target.variable))
        worst = Conflict::Hidden;
      else if (call != nullptr && llvm::any_of(call->arguments, leadsToTarget))
        worst = std::max(worst, Conflict::Tangled);
    });
    return directions_.size() > 1 ? std::max(worst, Conflict::Tangled) : worst;
  }

private:
  [[nodiscard]] bool isFixed(const ExprPtr &subscript) const {
    return llvm::none_of(
        varying_, [&](const ir::Variable *variable) { return ir::mentions(subscript, variable); });
  }

  /// Whether `other` is never an element that `target` is in another iteration.
  [[nodiscard]] bool isApart(const ir::Ref &target, const ir::Ref &other) const {
    const Overlap overlap = objects_.overlap(*target.variable, *other.variable);
    if (overlap != Overlap::SameSubscripts || &target == &other)
      return overlap != Overlap::Unknown;
    if (target.subscripts.empty() || target.subscripts.size() != other.subscripts.size())
      return false;
    bool isSameOrFixed = true;
    for (const auto &[a, b] : llvm::zip(target.subscripts, other.subscripts)) {
      const bool areFixed = isFixed(a) && isFixed(b);
      const auto gap = distance(a, b);
      if (areFixed && gap.value_or(0) != 0)
        return true;
      isSameOrFixed = isSameOrFixed && (areFixed || gap == 0);
    }
    return isSameOrFixed;
  }

  /// Whether the two keep their distance. Notes its direction, where that is known.
  bool isShifted(const ir::Ref &target, const ir::Ref &other) {
    if (objects_.overlap(*target.variable, *other.variable) != Overlap::SameSubscripts ||
        target.subscripts.size() != other.subscripts.size())
      return false;
    std::int64_t outermost = 0;
    for (const auto &[a, b] : llvm::zip(target.subscripts, other.subscripts)) {
      if (!isFixed(minus(a, b)))
        return false;
      if (const std::int64_t gap = distance(a, b).value_or(0); gap != 0)
        outermost = gap;
    }
    if (outermost != 0)
      directions_.insert(outermost > 0);
    return true;
  }

  const ir::Stmt &nest_;
  const Objects &objects_;
  std::set<const ir::Variable *> varying_;
  std::set<bool> directions_;
};

} // namespace

Conflict findConflict(const ir::Stmt &nest, llvm::ArrayRef<ExprPtr> targets,
                      const Objects &objects) {
  Conflicts conflicts(nest, objects);
  Conflict worst = Conflict::None;
  for (const ExprPtr &target : targets)
    worst = std::max(worst, conflicts.with(*target->as<ir::Ref>()));
  return worst;
}

bool mayChange(const ExprPtr &expr, const ir::Block &code) {
  std::set<const ir::Variable *> written;
  bool writesUnseen = false;
  const auto note = [&](const ExprPtr &target) {
    if (const auto *named = target->as<ir::Ref>())
      written.insert(named->variable);
  };
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (const auto *assign = stmt.as<ir::Assign>())
      note(assign->target);
    if (const auto *loop = stmt.as<ir::Loop>())
      written.insert(loop->index);
    if (const auto *opaque = stmt.as<ir::OpaqueStmt>()) {
      llvm::for_each(opaque->writes, note);
      writesUnseen = true;
    }
  });
  forEachExprIn(code, [&](const ExprPtr &part) {
    if (const auto *call = part->as<ir::Call>()) {
      llvm::for_each(call->arguments, note);
      writesUnseen = true;
    }
  });
  bool changes = ir::hasCall(expr);
  ir::forEachExpr(expr, [&](const ExprPtr &part) {
    const auto *named = part->as<ir::Ref>();
    if (named != nullptr && named->variable->storage->kind != StorageKind::Constant)
      changes |=
          (writesUnseen && isReachable(*named->variable)) ||
          llvm::any_of(written, [&](auto *other) { return mayMeet(*named->variable, *other); });
  });
  return changes;
}

void forEachExprIn(llvm::ArrayRef<ir::Stmt> code, llvm::function_ref<void(const ExprPtr &)> visit) {
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) { ir::forEachOwnExpr(stmt, visit); });
}

} // namespace quern::frontend
