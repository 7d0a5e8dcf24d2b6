#include "analysis/program/idioms.h"

#include "analysis/program/call_graph.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

using ir::BinaryOp;

const ir::Variable *variableOf(const ir::ExprPtr &ref) { return ref->as<ir::Ref>()->variable; }

bool isScalar(const ir::ExprPtr &ref) {
  return !variableOf(ref)->isArray() && !ref->as<ir::Ref>()->base;
}

int countMentions(const ir::ExprPtr &expr, const ir::Variable *variable) {
  int count = 0;
  ir::forEachExpr(expr, [&](const ir::ExprPtr &part) {
    const auto *ref = part->as<ir::Ref>();
    count += static_cast<int>(ref != nullptr && ref->variable == variable);
  });
  return count;
}

bool isAlike(ir::Type a, ir::Type b) {
  return a.kind == b.kind || (ir::isIntegral(a) && ir::isIntegral(b));
}

std::optional<UpdateOp> operation(const ir::Expr &expr) {
  static const std::map<BinaryOp, UpdateOp> binary{{BinaryOp::Add, UpdateOp::Sum},
                                                   {BinaryOp::Subtract, UpdateOp::Sum},
                                                   {BinaryOp::Multiply, UpdateOp::Product},
                                                   {BinaryOp::And, UpdateOp::And},
                                                   {BinaryOp::Or, UpdateOp::Or}};
  static const std::map<ir::IntrinsicOp, UpdateOp> intrinsic{
      {ir::IntrinsicOp::Min, UpdateOp::Min},
      {ir::IntrinsicOp::Max, UpdateOp::Max},
      {ir::IntrinsicOp::BitAnd, UpdateOp::BitAnd},
      {ir::IntrinsicOp::BitOr, UpdateOp::BitOr},
      {ir::IntrinsicOp::BitXor, UpdateOp::BitXor}};
  if (const auto *node = expr.as<ir::Binary>(); node && binary.contains(node->op))
    return binary.at(node->op);
  if (const auto *node = expr.as<ir::Intrinsic>(); node && intrinsic.contains(node->op))
    return intrinsic.at(node->op);
  return std::nullopt;
}

ir::ExprPtr withoutParentheses(ir::ExprPtr expr) {
  while (expr->as<ir::Unary>() && expr->as<ir::Unary>()->op == ir::UnaryOp::Parentheses)
    expr = expr->as<ir::Unary>()->operand;
  return expr;
}

/// Also looks through conversions that change only the size, which C makes explicit.
ir::ExprPtr withoutResizing(ir::ExprPtr expr) {
  for (;;) {
    expr = withoutParentheses(expr);
    const auto *node = expr->as<ir::Unary>();
    if (node == nullptr || node->op != ir::UnaryOp::Convert ||
        !isAlike(expr->type, node->operand->type))
      return expr;
    expr = node->operand;
  }
}

/// Finds `target` under a chain of `op` alone, none of which negates it or changes its type.
const ir::Expr *findTarget(const ir::ExprPtr &value, const ir::ExprPtr &target, UpdateOp op) {
  const bool orders = op == UpdateOp::Min || op == UpdateOp::Max;
  const ir::ExprPtr expr = orders ? withoutParentheses(value) : withoutResizing(value);
  bool narrowed = false;
  for (ir::ExprPtr step = value; step != expr; step = step->as<ir::Unary>()->operand)
    narrowed |= step->type.bytes < target->type.bytes;
  if (narrowed)
    return nullptr;
  if (ir::alike(expr, target))
    return expr.get();
  if (operation(*expr) != op || !isAlike(expr->type, target->type) ||
      expr->type.bytes < target->type.bytes)
    return nullptr;
  if (const auto *node = expr->as<ir::Binary>(); node && node->op == BinaryOp::Subtract)
    return findTarget(node->left, target, op);
  for (const ir::ExprPtr &operand : ir::operands(*expr))
    if (const ir::Expr *found = findTarget(operand, target, op))
      return found;
  return nullptr;
}

std::optional<Update> fromAssign(const ir::Assign &assign) {
  const auto op = operation(*withoutResizing(assign.value));
  const ir::Type type = assign.target->type;
  if (!op || type.kind == ir::TypeKind::Character || type.kind == ir::TypeKind::Pointer ||
      ir::hasCall(assign.target) || countMentions(assign.value, variableOf(assign.target)) != 1)
    return std::nullopt;
  // Narrowing does not commute with taking a maximum.
  if ((op == UpdateOp::Min || op == UpdateOp::Max) && assign.value->type != type)
    return std::nullopt;
  const ir::Expr *read = findTarget(assign.value, assign.target, *op);
  if (read == nullptr)
    return std::nullopt;
  return Update{.op = *op, .target = assign.target, .read = read};
}

/// Finds the comparison of the assigned value with its target, among the conjuncts of `test`.
std::optional<Update> findComparison(const ir::ExprPtr &test, const ir::Assign &assign) {
  static const std::map<BinaryOp, BinaryOp> mirrored{{BinaryOp::Less, BinaryOp::Greater},
                                                     {BinaryOp::LessEqual, BinaryOp::GreaterEqual},
                                                     {BinaryOp::Greater, BinaryOp::Less},
                                                     {BinaryOp::GreaterEqual, BinaryOp::LessEqual}};
  static const std::map<BinaryOp, BinaryOp> opposite{{BinaryOp::Less, BinaryOp::GreaterEqual},
                                                     {BinaryOp::LessEqual, BinaryOp::Greater},
                                                     {BinaryOp::Greater, BinaryOp::LessEqual},
                                                     {BinaryOp::GreaterEqual, BinaryOp::Less}};
  const auto *negation = withoutParentheses(test)->as<ir::Unary>();
  if (negation != nullptr && negation->op == ir::UnaryOp::Not) {
    const auto *inner = withoutParentheses(negation->operand)->as<ir::Binary>();
    auto found = inner != nullptr && opposite.contains(inner->op)
                     ? findComparison(negation->operand, assign)
                     : std::nullopt;
    if (found) {
      found->comparison = opposite.at(found->comparison);
      found->passesNaN = assign.target->type.kind == ir::TypeKind::Real;
    }
    return found;
  }
  const auto *node = withoutParentheses(test)->as<ir::Binary>();
  if (node != nullptr && node->op == BinaryOp::And) {
    auto found = findComparison(node->left, assign);
    found = found ? found : findComparison(node->right, assign);
    return found && !found->passesNaN ? found : std::nullopt;
  }
  if (node == nullptr || !mirrored.contains(node->op))
    return std::nullopt;
  const bool targetFirst = ir::alike(node->left, assign.target);
  const ir::ExprPtr &target = targetFirst ? node->left : node->right;
  const ir::ExprPtr &value = targetFirst ? node->right : node->left;
  if (!ir::alike(target, assign.target) ||
      !ir::alike(withoutParentheses(value), withoutParentheses(assign.value)))
    return std::nullopt;
  return Update{.op = UpdateOp::Compare,
                .comparison = targetFirst ? mirrored.at(node->op) : node->op,
                .target = assign.target,
                .read = target.get()};
}

std::optional<Update> fromIf(const ir::If &branch) {
  const auto isPlain = [](const ir::Stmt &stmt) {
    const auto *assign = stmt.as<ir::Assign>();
    return assign != nullptr && !ir::hasCall(assign->value) && !ir::hasCall(assign->target);
  };
  if (!branch.otherwise.empty() || !llvm::all_of(branch.then, isPlain) ||
      ir::hasCall(branch.condition))
    return std::nullopt;
  for (const ir::Stmt &stmt : branch.then) {
    const ir::Assign &assign = *stmt.as<ir::Assign>();
    const ir::Variable *variable = variableOf(assign.target);
    std::optional<Update> update = findComparison(branch.condition, assign);
    if (!update || assign.value->type != variable->type ||
        variable->type.kind == ir::TypeKind::Character ||
        countMentions(branch.condition, variable) != 1)
      continue;
    update->assignment = &stmt;
    for (const ir::Stmt &other : branch.then) {
      if (&other == &stmt)
        continue;
      // A chunk takes the branch more often than the whole loop does, so all that the branch
      // changes must be merged with the target.
      const ir::Variable *companion = variableOf(other.as<ir::Assign>()->target);
      if (!isScalar(assign.target) || !isScalar(other.as<ir::Assign>()->target) ||
          companion == variable)
        return std::nullopt;
      update->companions.push_back(&other);
    }
    return update;
  }
  return std::nullopt;
}

/// How deep in calls a STOP is looked for.
constexpr int DeepestStop = 4;

llvm::ArrayRef<ir::Stmt> upToStop(llvm::ArrayRef<ir::Stmt> code, int levels);

bool stops(const ir::Stmt &stmt, int levels) {
  if (const auto *branch = stmt.as<ir::If>())
    return !branch->otherwise.empty() && !upToStop(branch->then, levels).empty() &&
           !upToStop(branch->otherwise, levels).empty();
  if (const auto *node = stmt.as<ir::CallStmt>()) {
    const auto *call = node->call->as<ir::Call>();
    return call != nullptr && isKnown(*call) && levels < DeepestStop &&
           !upToStop(call->target->body, levels + 1).empty();
  }
  return stmt.as<ir::Stop>() != nullptr;
}

/// The start of `code`, if no path gets past it or out of it. Otherwise nothing.
llvm::ArrayRef<ir::Stmt> upToStop(llvm::ArrayRef<ir::Stmt> code, int levels) {
  const auto *last = llvm::find_if(code, [&](const ir::Stmt &stmt) { return stops(stmt, levels); });
  if (last == code.end())
    return {};
  code = {code.begin(), last + 1};
  std::set<ir::LabelId> labels;
  std::set<ir::LabelId> targets;
  bool returns = false;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    const auto *opaque = stmt.as<ir::OpaqueStmt>();
    if (const auto *label = stmt.as<ir::Label>())
      labels.insert(label->id);
    else if (const auto *jump = stmt.as<ir::Goto>())
      targets.insert(jump->target);
    else if (opaque != nullptr)
      targets.insert(opaque->jumps.begin(), opaque->jumps.end());
    returns |= stmt.as<ir::Return>() != nullptr || (opaque != nullptr && opaque->mayReturn);
  });
  return !returns && std::ranges::includes(labels, targets) ? code : llvm::ArrayRef<ir::Stmt>();
}

} // namespace

std::optional<Update> asUpdate(const ir::Stmt &stmt) {
  if (const auto *assign = stmt.as<ir::Assign>())
    return fromAssign(*assign);
  std::optional<Update> update =
      stmt.as<ir::If>() != nullptr ? fromIf(*stmt.as<ir::If>()) : std::nullopt;
  if (update)
    update->branch = &stmt;
  return update;
}

bool isReport(const ir::Block &branch) { return !upToStop(branch, 0).empty(); }

llvm::ArrayRef<ir::Stmt> reportAt(ir::LabelId label, const ir::Block &block) {
  const auto report = upToStop(llvm::ArrayRef(block).drop_until([&](const ir::Stmt &stmt) {
    return stmt.as<ir::Label>() != nullptr && stmt.as<ir::Label>()->id == label;
  }),
                               0);
  // It is copied for each jump to it, so it can need no labels.
  bool jumps = false;
  ir::forEachStmt(report, [&](const ir::Stmt &stmt) {
    jumps |= stmt.as<ir::Goto>() != nullptr || stmt.as<ir::OpaqueStmt>() != nullptr;
  });
  return jumps ? llvm::ArrayRef<ir::Stmt>() : report;
}

bool hasRecurrence(llvm::ArrayRef<ir::Stmt> body) {
  std::map<const ir::Variable *, std::set<const ir::Variable *>> sources;
  bool inCallee = false;
  const auto bumpsCallers = [&](const ir::Stmt &stmt) {
    const auto *assign = stmt.as<ir::Assign>();
    return assign != nullptr && ir::isIntegral(assign->target->type) && isScalar(assign->target) &&
           variableOf(assign->target)->storage->kind != ir::StorageKind::Automatic &&
           ir::mentions(assign->value, variableOf(assign->target));
  };
  ir::forEachStmt(body, [&](const ir::Stmt &stmt) {
    ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
      if (const auto *call = expr->as<ir::Call>(); call != nullptr && isKnown(*call))
        inCallee |= llvm::any_of(call->target->body, bumpsCallers);
    });
    const auto *assign = stmt.as<ir::Assign>();
    if (assign == nullptr || !isScalar(assign->target) ||
        !(ir::isIntegral(assign->target->type) ||
          assign->target->type.kind == ir::TypeKind::Pointer))
      return;
    ir::forEachExpr(assign->value, [&](const ir::ExprPtr &part) {
      if (const auto *ref = part->as<ir::Ref>())
        sources[variableOf(assign->target)].insert(ref->variable);
    });
  });
  // What remains when variables without a remaining source are taken away lies on a cycle.
  while (std::erase_if(sources, [&](const auto &entry) {
           return llvm::none_of(
               entry.second, [&](const ir::Variable *source) { return sources.contains(source); });
         }) != 0) {
  }
  return inCallee || !sources.empty();
}

} // namespace quern::analysis
