#include "frontend/fortran/sites.h"

#include "frontend/fortran/independence.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {
namespace {

/// Whether a prelude can hold the statements, and they do nothing but compute.
bool isCopyable(llvm::ArrayRef<ir::Stmt> code) {
  bool copyable = true;
  forEachExprIn(code, [&](const ir::ExprPtr &expr) {
    const auto *named = expr->as<ir::Ref>();
    copyable = copyable && !expr->as<ir::Call>() && !expr->as<ir::OpaqueExpr>() &&
               (named == nullptr || named->variable->unmodelled.empty());
  });
  return copyable;
}

bool isLoop(const ir::Stmt &stmt) { return stmt.as<ir::Loop>() != nullptr; }

/// A condition for the statement to mean its loops, which must be tested before any of them runs.
bool isGuard(const ir::Stmt &stmt) {
  return stmt.as<ir::If>() != nullptr && stmt.as<ir::If>()->then.empty() &&
         llvm::any_of(stmt.as<ir::If>()->otherwise,
                      [](const ir::Stmt &inner) { return inner.as<ir::OpaqueStmt>() != nullptr; });
}

} // namespace

void addSites(ir::Block &statement, const ir::LoopSite &site) {
  const ir::Block original = statement;
  const llvm::ArrayRef<ir::Stmt> all = original;
  const std::size_t first = llvm::find_if(all, isLoop) - all.begin();
  if (first == all.size() || !isCopyable(site.before) || !isCopyable(all.take_front(first)) ||
      !isCopyable(all.drop_front(first + 1)) || llvm::any_of(all.drop_front(first), isGuard))
    return;
  const std::size_t end = isCopyable(all[first]) ? all.size() : first + 1;
  for (std::size_t i = first; i < end; ++i) {
    if (!isLoop(all[i]))
      continue;
    ir::LoopSite &own = std::get<ir::Loop>(statement[i].node).site.emplace(site);
    llvm::append_range(own.before, all.take_front(i));
    own.after = all.drop_front(i + 1).vec();
  }
}

void addSitesToCondition(llvm::MutableArrayRef<ir::Stmt> statement, const ir::LoopSite &site) {
  ir::Block block = statement.drop_back().vec();
  // gfortran stops ANY and ALL as soon as it knows the answer.
  bool isPlain = true;
  for (const ir::Stmt &top : block) {
    isPlain &= top.as<ir::OpaqueStmt>() == nullptr;
    const auto *assign = top.as<ir::Assign>();
    isPlain &= assign == nullptr || assign->target->type.kind != ir::TypeKind::Logical;
  }
  if (!isPlain)
    return;
  const ir::ExprPtr &condition = statement.back().as<ir::If>()->condition;
  block.push_back(ir::when(ir::unary(ir::UnaryOp::Not, condition), {}));
  addSites(block, site);
  llvm::move(llvm::drop_end(block), statement.begin());
}

} // namespace quern::frontend
