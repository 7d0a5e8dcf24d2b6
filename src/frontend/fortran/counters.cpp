#include "frontend/fortran/counters.h"

#include "frontend/fortran/linear.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

namespace quern::frontend {
namespace {

using ir::BinaryOp;
using ir::ExprPtr;

/// The loop goes on while `low` is less than `high`, or equal to it if `isInclusive`.
struct Order {
  ExprPtr low;
  ExprPtr high;
  bool isInclusive = false;
};

std::optional<Order> orderOf(const ExprPtr &condition, bool isNegated) {
  if (const auto *unary = condition->as<ir::Unary>();
      unary != nullptr && unary->op != ir::UnaryOp::Convert)
    return orderOf(unary->operand, isNegated != (unary->op == ir::UnaryOp::Not));
  const auto *node = condition->as<ir::Binary>();
  if (node == nullptr || node->left->type.kind != ir::TypeKind::Integer ||
      node->right->type.kind != ir::TypeKind::Integer)
    return std::nullopt;
  const bool rises = node->op == BinaryOp::Less || node->op == BinaryOp::LessEqual;
  if (!rises && node->op != BinaryOp::Greater && node->op != BinaryOp::GreaterEqual)
    return std::nullopt;
  const bool isInclusive = node->op == BinaryOp::LessEqual || node->op == BinaryOp::GreaterEqual;
  return rises != isNegated ? Order{node->left, node->right, isInclusive != isNegated}
                            : Order{node->right, node->left, isInclusive != isNegated};
}

/// Whether every jump in the code leads to a label in it.
bool isClosed(llvm::ArrayRef<ir::Stmt> code) {
  std::set<ir::LabelId> labels;
  std::set<ir::LabelId> targets;
  bool returns = false;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (const auto *label = stmt.as<ir::Label>())
      labels.insert(label->id);
    if (const auto *jump = stmt.as<ir::Goto>())
      targets.insert(jump->target);
    const auto *opaque = stmt.as<ir::OpaqueStmt>();
    if (opaque != nullptr)
      targets.insert(opaque->jumps.begin(), opaque->jumps.end());
    returns |= stmt.as<ir::Return>() != nullptr || (opaque != nullptr && opaque->mayReturn);
  });
  return !returns && std::includes(labels.begin(), labels.end(), targets.begin(), targets.end());
}

/// Whether its value depends only on the variables that it names, and `test` holds for none.
bool namesNone(const ExprPtr &expr, llvm::function_ref<bool(const ir::Storage *)> test) {
  bool isFree = true;
  ir::forEachExpr(expr, [&](const ExprPtr &part) {
    const auto *named = part->as<ir::Ref>();
    isFree &= !part->as<ir::Call>() && !part->as<ir::OpaqueExpr>() &&
              (named == nullptr ||
               (!test(named->variable->storage) && named->variable->unmodelled.empty() &&
                (!named->variable->origin || named->variable->origin->operands.empty())));
  });
  return isFree;
}

/// Whether the counter can change before the statements as well as after them.
bool ignore(llvm::ArrayRef<ir::Stmt> code, const ir::Storage *counter) {
  const auto isCounter = [&](const ir::Storage *storage) { return storage == counter; };
  return llvm::all_of(code, [&](const ir::Stmt &stmt) {
    const auto *assign = stmt.as<ir::Assign>();
    return stmt.as<ir::Label>() != nullptr ||
           (assign != nullptr && !ir::isBorrowed(*counter) &&
            namesNone(assign->target, isCounter) && namesNone(assign->value, isCounter));
  });
}

/// How often the code writes each block by name.
std::map<const ir::Storage *, int> writesIn(llvm::ArrayRef<ir::Stmt> code) {
  std::map<const ir::Storage *, int> writes;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (const auto *assign = stmt.as<ir::Assign>())
      ++writes[assign->target->as<ir::Ref>()->variable->storage];
    else if (const auto *loop = stmt.as<ir::Loop>())
      ++writes[loop->index->storage];
    else if (const auto *opaque = stmt.as<ir::OpaqueStmt>())
      for (const ExprPtr &target : opaque->writes)
        ++writes[target->as<ir::Ref>()->variable->storage];
  });
  return writes;
}

std::optional<Counted> count(const Order &order, bool rises, llvm::ArrayRef<ir::Stmt> body,
                             ir::Location location) {
  const ExprPtr &counter = rises ? order.low : order.high;
  const ExprPtr &bound = rises ? order.high : order.low;
  const ir::Variable *index = counter->as<ir::Ref>() ? counter->as<ir::Ref>()->variable : nullptr;
  if (index == nullptr || index->isArray() || index->origin || !index->unmodelled.empty() ||
      bound->type.bytes > index->type.bytes)
    return std::nullopt;
  std::map<const ir::Storage *, int> writes = writesIn(body);
  const auto *increment = llvm::find_if(body, [&](const ir::Stmt &stmt) {
    return stmt.as<ir::Assign>() != nullptr && ir::alike(stmt.as<ir::Assign>()->target, counter);
  });
  if (increment == body.end() || writes[index->storage] != 1 ||
      !namesNone(bound, [&](const ir::Storage *storage) { return writes.count(storage) != 0; }))
    return std::nullopt;
  const ExprPtr &next = increment->as<ir::Assign>()->value;
  const std::int64_t step =
      next->type == index->type && !ir::hasCall(next) ? distance(next, counter).value_or(0) : 0;
  const llvm::ArrayRef<ir::Stmt> earlier(body.begin(), increment);
  const llvm::ArrayRef<ir::Stmt> later(increment + 1, body.end());
  if (step == 0 || rises != (step > 0) || !isClosed(earlier) || !isClosed(later))
    return std::nullopt;
  const bool isLast = ignore(later, index->storage);
  if (!isLast && !ignore(earlier, index->storage))
    return std::nullopt;

  const auto moved = [&](const ExprPtr &value, std::int64_t amount) {
    return ir::binary(amount < 0 ? BinaryOp::Subtract : BinaryOp::Add,
                      ir::convert(value, index->type), ir::integer(std::abs(amount), index->type));
  };
  const std::int64_t lead = isLast ? 0 : step;
  const std::int64_t margin = order.isInclusive ? 0 : rises ? -1 : 1;
  Counted result{{index, moved(counter, lead), moved(bound, lead + margin),
                  ir::integer(step, index->type), earlier.vec()}};
  llvm::append_range(result.loop.body, later);
  result.loop.retests = true;
  if (!isLast)
    result.after.push_back({location, ir::Assign{counter, moved(counter, -step)}});
  return result;
}

} // namespace

std::optional<Counted> asCounted(const ir::While &loop, ir::LabelId exit, ir::Location location) {
  llvm::ArrayRef<ir::Stmt> body = loop.body;
  std::optional<Order> order = orderOf(loop.condition, false);
  const auto *test = body.empty() ? nullptr : body.front().as<ir::If>();
  if (loop.condition->as<ir::IntLiteral>() != nullptr &&
      loop.condition->as<ir::IntLiteral>()->value != 0 && test != nullptr &&
      test->otherwise.empty() && test->then.size() == 1 &&
      test->then.front().as<ir::Goto>() != nullptr &&
      test->then.front().as<ir::Goto>()->target == exit) {
    order = orderOf(test->condition, true);
    body = body.drop_front();
  }
  if (!order)
    return std::nullopt;
  std::optional<Counted> rising = count(*order, true, body, location);
  return rising ? rising : count(*order, false, body, location);
}

} // namespace quern::frontend
