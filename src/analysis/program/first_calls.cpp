#include "analysis/program/first_calls.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

using Code = llvm::ArrayRef<ir::Stmt>;

bool isOwnStatic(const ir::Storage &storage, const CallGraph &graph) {
  return storage.kind == ir::StorageKind::Static && !storage.escapes && !graph.isHandedOut(storage);
}

bool writes(Code code, const ir::Storage &storage, const CallGraph &graph) {
  return llvm::any_of(graph.summarize(code).written,
                      [&](const ir::Variable *variable) { return variable->storage == &storage; });
}

/// Whether control enters it only at its start, and leaves only at its end or by stopping.
bool runsThrough(const ir::Stmt &top) {
  std::set<ir::LabelId> labels;
  std::set<ir::LabelId> targets;
  bool isPlain = top.as<ir::Label>() == nullptr;
  ir::forEachStmt(top, [&](const ir::Stmt &stmt) {
    isPlain &= !stmt.as<ir::Return>() && !stmt.as<ir::OpaqueStmt>();
    if (const auto *label = stmt.as<ir::Label>())
      labels.insert(label->id);
    else if (const auto *jump = stmt.as<ir::Goto>())
      targets.insert(jump->target);
  });
  return isPlain && std::ranges::includes(labels, targets);
}

/// The value of an integer or logical constant.
std::optional<std::int64_t> numberIn(const ir::ExprPtr &expr) {
  const auto *literal = expr->as<ir::IntLiteral>();
  return literal != nullptr ? literal->value : ir::constantValue(expr);
}

/// The value of a condition that names only `flag`, if that holds `value`.
std::optional<std::int64_t> valueOf(const ir::ExprPtr &expr, const ir::Variable &flag,
                                    std::int64_t value) {
  if (const auto *ref = expr->as<ir::Ref>(); ref != nullptr && ref->variable == &flag)
    return value;
  if (const auto *node = expr->as<ir::Unary>()) {
    const auto operand = valueOf(node->operand, flag, value);
    if (operand && node->op == ir::UnaryOp::Not && expr->type.kind == ir::TypeKind::Logical)
      return *operand == 0;
    if (node->op == ir::UnaryOp::Convert && operand && (*operand == 0 || *operand == 1))
      return operand;
    if (node->op == ir::UnaryOp::Parentheses)
      return operand;
  }
  if (const auto *node = expr->as<ir::Binary>();
      node != nullptr && (node->op == ir::BinaryOp::Equal || node->op == ir::BinaryOp::NotEqual)) {
    const auto left = valueOf(node->left, flag, value);
    const auto right = valueOf(node->right, flag, value);
    if (left && right)
      return (*left == *right) == (node->op == ir::BinaryOp::Equal);
  }
  return numberIn(expr);
}

/// Whether `stmt`, which stands in the branch, makes its condition false for good.
bool closes(const ir::Stmt &stmt, const ir::If &branch, const ir::Procedure &owner,
            const CallGraph &graph) {
  const auto *assign = stmt.as<ir::Assign>();
  const auto value = assign != nullptr ? numberIn(assign->value) : std::nullopt;
  if (!value || *value < INT8_MIN || *value > INT8_MAX)
    return false;
  const ir::Variable &flag = *assign->target->as<ir::Ref>()->variable;
  const auto alsoWrites = [&](const ir::Stmt &other) {
    return &other != &stmt && other.as<ir::If>() != &branch && writes(other, *flag.storage, graph);
  };
  return !flag.isArray() &&
         (ir::isIntegral(flag.type) || flag.type.kind == ir::TypeKind::Logical) &&
         flag.storage->owner == &owner && isOwnStatic(*flag.storage, graph) &&
         valueOf(branch.condition, flag, *value) == 0 && llvm::none_of(owner.body, alsoWrites) &&
         llvm::none_of(branch.then, alsoWrites);
}

} // namespace

const ir::Stmt *firstCallBranch(const ir::Storage &storage, const CallGraph &graph) {
  if (!isOwnStatic(storage, graph))
    return nullptr;
  const ir::Procedure &owner = *storage.owner;
  const auto setsIt = [&](const ir::Stmt &stmt) { return writes(stmt, storage, graph); };
  const Code rest = Code(owner.body).drop_until(setsIt);
  const auto *branch = rest.empty() ? nullptr : rest.front().as<ir::If>();
  const bool isOnce =
      branch != nullptr && branch->otherwise.empty() &&
      llvm::all_of(Code(owner.body).drop_back(rest.size()), runsThrough) &&
      llvm::all_of(branch->then, runsThrough) && llvm::none_of(rest.drop_front(), setsIt) &&
      llvm::any_of(branch->then,
                   [&](const ir::Stmt &stmt) { return closes(stmt, *branch, owner, graph); });
  return isOnce ? &rest.front() : nullptr;
}

} // namespace quern::analysis
