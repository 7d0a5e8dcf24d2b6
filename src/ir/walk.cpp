#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CheckedArithmetic.h>

namespace quern::ir {
namespace {

/// Calls `visit` on each member of `node` that holds an expression. `Node` may be const.
template <typename Node, typename Visit> void forEachSlot(Node &node, const Visit &visit) {
  using Plain = std::remove_const_t<Node>;
  const auto one = [&](auto &slot) {
    if (slot)
      visit(slot);
  };
  const auto all = [&](auto &slots) { llvm::for_each(slots, one); };
  if constexpr (std::is_same_v<Plain, Ref>) {
    one(node.base);
    all(node.subscripts);
    all(node.strides);
  } else if constexpr (std::is_same_v<Plain, Unary>) {
    one(node.operand);
  } else if constexpr (std::is_same_v<Plain, Binary>) {
    one(node.left);
    one(node.right);
  } else if constexpr (std::is_same_v<Plain, Intrinsic> || std::is_same_v<Plain, Call>) {
    all(node.arguments);
  } else if constexpr (std::is_same_v<Plain, OpaqueExpr>) {
    all(node.operands);
  } else if constexpr (std::is_same_v<Plain, Assign>) {
    one(node.target);
    one(node.value);
  } else if constexpr (std::is_same_v<Plain, CallStmt>) {
    one(node.call);
  } else if constexpr (std::is_same_v<Plain, If> || std::is_same_v<Plain, While>) {
    one(node.condition);
  } else if constexpr (std::is_same_v<Plain, Loop>) {
    one(node.lower);
    one(node.upper);
    one(node.step);
  } else if constexpr (std::is_same_v<Plain, Output>) {
    one(node.unit);
    one(node.format);
    all(node.items);
  } else if constexpr (std::is_same_v<Plain, Stop>) {
    one(node.code);
  } else if constexpr (std::is_same_v<Plain, OpaqueStmt>) {
    all(node.reads);
    all(node.writes);
  }
}

template <typename Parent> llvm::SmallVector<ExprPtr, 4> collectOperands(const Parent &parent) {
  llvm::SmallVector<ExprPtr, 4> result;
  std::visit(
      [&](const auto &node) {
        forEachSlot(node, [&](const ExprPtr &operand) { result.push_back(operand); });
      },
      parent.node);
  return result;
}

template <typename Parent> void replaceOperands(Parent &parent, ExprMap map) {
  std::visit([&](auto &node) { forEachSlot(node, [&](ExprPtr &slot) { slot = map(slot); }); },
             parent.node);
}

/// Whether two nodes of one kind agree in all but their operands.
bool sameHead(const Expr &a, const Expr &b) {
  return std::visit(
      Overloaded{
          [&](const IntLiteral &node) { return node.value == b.as<IntLiteral>()->value; },
          [&](const RealLiteral &node) { return node.digits == b.as<RealLiteral>()->digits; },
          [&](const StringLiteral &node) { return node.value == b.as<StringLiteral>()->value; },
          [&](const Ref &node) { return node.variable == b.as<Ref>()->variable; },
          [&](const Unary &node) { return node.op == b.as<Unary>()->op; },
          [&](const Binary &node) { return node.op == b.as<Binary>()->op; },
          [&](const Intrinsic &node) {
            return node.op == b.as<Intrinsic>()->op && node.spelling == b.as<Intrinsic>()->spelling;
          },
          [&](const Call &node) { return node.name == b.as<Call>()->name; },
          [&](const ProcedureRef &node) { return node.name == b.as<ProcedureRef>()->name; },
          [&](const OpaqueExpr &) { return &a == &b; }},
      a.node);
}

std::optional<std::int64_t> fold(const Binary &node) {
  const auto left = constantValue(node.left);
  const auto right = constantValue(node.right);
  if (!left || !right)
    return std::nullopt;
  switch (node.op) {
  case BinaryOp::Add:
    return llvm::checkedAdd(*left, *right);
  case BinaryOp::Subtract:
    return llvm::checkedSub(*left, *right);
  case BinaryOp::Multiply:
    return llvm::checkedMul(*left, *right);
  case BinaryOp::Divide:
    return *right > 0 ? std::optional(*left / *right) : std::nullopt;
  default:
    return std::nullopt;
  }
}

} // namespace

llvm::SmallVector<ExprPtr, 4> operands(const Expr &expr) { return collectOperands(expr); }
llvm::SmallVector<ExprPtr, 4> operands(const Stmt &stmt) { return collectOperands(stmt); }

llvm::SmallVector<const Block *, 2> blocks(const Stmt &stmt) {
  if (const auto *branch = stmt.as<If>())
    return {&branch->then, &branch->otherwise};
  if (const auto *loop = stmt.as<Loop>())
    return {&loop->body};
  if (const auto *loop = stmt.as<While>())
    return {&loop->body};
  return {};
}

void forEachExpr(const ExprPtr &expr, llvm::function_ref<void(const ExprPtr &)> visit) {
  visit(expr);
  for (const ExprPtr &operand : operands(*expr))
    forEachExpr(operand, visit);
}

void forEachStmt(const Stmt &stmt, llvm::function_ref<void(const Stmt &)> visit) {
  visit(stmt);
  for (const Block *block : blocks(stmt))
    forEachStmt(*block, visit);
}

void forEachStmt(llvm::ArrayRef<Stmt> block, llvm::function_ref<void(const Stmt &)> visit) {
  for (const Stmt &stmt : block)
    forEachStmt(stmt, visit);
}

void editEachStmt(Block &block, llvm::function_ref<void(Stmt &)> visit) {
  for (Stmt &stmt : block) {
    visit(stmt);
    if (auto *branch = std::get_if<If>(&stmt.node)) {
      editEachStmt(branch->then, visit);
      editEachStmt(branch->otherwise, visit);
    } else if (auto *loop = std::get_if<Loop>(&stmt.node)) {
      editEachStmt(loop->body, visit);
    } else if (auto *repeat = std::get_if<While>(&stmt.node)) {
      editEachStmt(repeat->body, visit);
    }
  }
}

void forEachOwnExpr(const Stmt &stmt, llvm::function_ref<void(const ExprPtr &)> visit) {
  for (const ExprPtr &operand : operands(stmt))
    forEachExpr(operand, visit);
}

ExprPtr mapOperands(const ExprPtr &expr, ExprMap map) {
  auto copy = std::make_shared<Expr>(*expr);
  replaceOperands(*copy, map);
  return copy;
}

Stmt mapOperands(Stmt stmt, ExprMap map) {
  replaceOperands(stmt, map);
  return stmt;
}

bool alike(const ExprPtr &a, const ExprPtr &b) {
  return a->type == b->type && a->node.index() == b->node.index() && sameHead(*a, *b) &&
         llvm::equal(operands(*a), operands(*b), alike);
}

bool mentions(const ExprPtr &expr, const Variable *variable) {
  const auto *named = expr->as<Ref>();
  return (named != nullptr && named->variable == variable) ||
         llvm::any_of(operands(*expr),
                      [&](const ExprPtr &operand) { return mentions(operand, variable); });
}

bool hasCall(const ExprPtr &expr) {
  return expr->as<Call>() != nullptr || llvm::any_of(operands(*expr), hasCall);
}

bool isBorrowed(const Storage &storage) {
  return storage.kind == StorageKind::Pointee ||
         (storage.kind == StorageKind::Dummy &&
          (storage.owner == nullptr || !storage.owner->takesValues));
}

std::optional<std::int64_t> constantValue(const ExprPtr &expr) {
  if (!expr || expr->type.kind != TypeKind::Integer)
    return std::nullopt;
  if (const auto *literal = expr->as<IntLiteral>())
    return literal->value;
  if (const auto *named = expr->as<Ref>()) {
    const Variable &variable = *named->variable;
    if (variable.storage->kind == StorageKind::Constant && !variable.isArray() &&
        !variable.initial.empty())
      return constantValue(variable.initial.front());
  }
  if (const auto *node = expr->as<Unary>()) {
    const auto value = constantValue(node->operand);
    if (value && node->op == UnaryOp::Negate)
      return llvm::checkedSub<std::int64_t>(0, *value);
    if (node->op == UnaryOp::Parentheses)
      return value;
  }
  if (const auto *node = expr->as<Binary>())
    return fold(*node);
  return std::nullopt;
}

std::optional<std::int64_t> constantBytes(const Variable &variable) {
  std::optional<std::int64_t> bytes = variable.type.bytes;
  for (const Dimension &dimension : variable.shape) {
    const auto lower = constantValue(dimension.lower);
    const auto upper = constantValue(dimension.upper);
    if (!bytes || !lower || !upper)
      return std::nullopt;
    bytes = llvm::checkedMul(*bytes, std::max<std::int64_t>(*upper - *lower + 1, 0));
  }
  return variable.type.bytes == 0 ? std::nullopt : bytes;
}

} // namespace quern::ir
