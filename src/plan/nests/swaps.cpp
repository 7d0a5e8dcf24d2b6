#include "plan/nests/swaps.h"

#include "analysis/symbolic/poly.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

using analysis::Poly;
using ir::BinaryOp;
using Variables = llvm::SetVector<const ir::Variable *>;
using State = std::map<const ir::Variable *, Poly>;

const ir::Variable *plainScalar(const ir::ExprPtr &expr) {
  const auto *ref = expr->as<ir::Ref>();
  return ref != nullptr && !ref->base && !ref->variable->isArray() ? ref->variable : nullptr;
}

/// The variable that the statement assigns, if it is one that could be swapped.
const ir::Variable *targetOf(const ir::Stmt &stmt) {
  const auto *assign = stmt.as<ir::Assign>();
  const ir::Variable *target = assign != nullptr ? plainScalar(assign->target) : nullptr;
  if (target == nullptr || assign->value->type != target->type || target->origin)
    return nullptr;
  const ir::Storage &storage = *target->storage;
  const bool isOwn = storage.owner != nullptr && !storage.escapes && !ir::isBorrowed(storage) &&
                     (storage.bytes == 0 || storage.bytes == target->type.bytes);
  return isOwn && (ir::isIntegral(target->type) || target->type == ir::Pointer) ? target : nullptr;
}

std::optional<Poly> valueOf(const ir::ExprPtr &expr, const State &state) {
  if (const auto known = ir::constantValue(expr))
    return *known;
  if (const auto found = state.find(plainScalar(expr)); found != state.end())
    return found->second;
  const auto *node = expr->as<ir::Binary>();
  if (node == nullptr || (node->op != BinaryOp::Add && node->op != BinaryOp::Subtract))
    return std::nullopt;
  const auto left = valueOf(node->left, state);
  const auto right = valueOf(node->right, state);
  if (!left || !right)
    return std::nullopt;
  return node->op == BinaryOp::Add ? *left + *right : *left - *right;
}

State startOf(const Variables &variables) {
  State state;
  for (const auto [number, variable] : llvm::enumerate(variables))
    state.emplace(variable, Poly::of(number));
  return state;
}

/// The variables that only statements of the body itself assign, from each other and constants.
Variables findClosed(const ir::Block &body, const analysis::CallGraph &graph) {
  Variables variables;
  for (const ir::Stmt &stmt : body)
    if (const ir::Variable *target = targetOf(stmt))
      variables.insert(target);
  for (std::size_t before = 0; before != variables.size();) {
    before = variables.size();
    for (const ir::Stmt &stmt : body)
      if (!variables.empty() && (!variables.contains(targetOf(stmt)) ||
                                 !valueOf(stmt.as<ir::Assign>()->value, startOf(variables))))
        variables.set_subtract(graph.summarize(stmt).written);
  }
  return variables;
}

/// Those that an iteration reads before it assigns them.
Variables findCarried(const ir::Block &body, Variables unset) {
  Variables carried;
  for (const ir::Stmt &top : body) {
    const ir::Variable *target = targetOf(top);
    ir::forEachStmt(top, [&](const ir::Stmt &stmt) {
      ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &expr) {
        if (unset.contains(plainScalar(expr)) &&
            (target == nullptr || expr != top.as<ir::Assign>()->target ||
             ir::mentions(top.as<ir::Assign>()->value, target)))
          carried.insert(plainScalar(expr));
      });
    });
    unset.remove(target);
  }
  return carried;
}

bool hasPeriodTwo(const ir::Block &swaps, const Variables &variables, const Variables &carried) {
  const State start = startOf(variables);
  State state = start;
  const auto returnsAfterIteration = [&] {
    for (const ir::Stmt &stmt : swaps)
      state[targetOf(stmt)] = *valueOf(stmt.as<ir::Assign>()->value, state);
    return llvm::all_of(carried,
                        [&](auto *variable) { return state.at(variable) == start.at(variable); });
  };
  return !returnsAfterIteration() && returnsAfterIteration();
}

/// Whether the body can stand twice in one procedure, and the bounds be evaluated again.
bool isRepeatable(const ir::Stmt &stmt, const analysis::CallGraph &graph) {
  const ir::Loop &loop = *stmt.as<ir::Loop>();
  const analysis::Summary summary = graph.summarize(stmt);
  bool repeatable =
      std::abs(ir::constantValue(loop.step).value_or(0)) == 1 && ir::isIntegral(loop.index->type);
  ir::forEachStmt(loop.body,
                  [&](const ir::Stmt &inner) { repeatable &= inner.as<ir::Label>() == nullptr; });
  ir::forEachOwnExpr(stmt, [&](const ir::ExprPtr &part) {
    const auto *ref = part->as<ir::Ref>();
    repeatable &=
        part->as<ir::Call>() == nullptr &&
        (ref == nullptr || (plainScalar(part) != nullptr &&
                            llvm::none_of(summary.written, [&](const ir::Variable *written) {
                              return written == ref->variable ||
                                     (written->storage == ref->variable->storage &&
                                      written->offset == ref->variable->offset);
                            })));
  });
  return repeatable;
}

ir::ExprPtr isEvenFrom(const ir::ExprPtr &value, const ir::ExprPtr &start) {
  const ir::ExprPtr distance =
      ir::binary(BinaryOp::Subtract, ir::convert(value, ir::Int64), ir::convert(start, ir::Int64));
  return ir::binary(BinaryOp::Equal,
                    ir::intrinsic(ir::IntrinsicOp::Modulo, {distance, ir::integer(2)}),
                    ir::integer(0));
}

} // namespace

std::shared_ptr<const Rewritten> unswap(const ir::Stmt &stmt, const analysis::CallGraph &graph,
                                        ir::Pool &pool) {
  const ir::Loop &loop = *stmt.as<ir::Loop>();
  const Variables variables = findClosed(loop.body, graph);
  ir::Block swaps;
  llvm::copy_if(loop.body, std::back_inserter(swaps),
                [&](const ir::Stmt &inner) { return variables.contains(targetOf(inner)); });
  const Variables carried = findCarried(loop.body, variables);
  if (!hasPeriodTwo(swaps, variables, carried) || !isRepeatable(stmt, graph))
    return nullptr;

  std::map<const ir::Variable *, ir::ExprPtr> copies;
  for (const ir::Variable *variable : variables) {
    ir::Storage &storage = pool.storages.emplace_back(
        ir::Storage{.bytes = variable->type.bytes, .owner = variable->storage->owner});
    copies[variable] =
        ir::ref(&pool.variables.emplace_back(ir::Variable{.name = variable->name + "_now",
                                                          .type = variable->type,
                                                          .storage = &storage,
                                                          .bornAt = loop.site->begin}));
  }
  const std::function<ir::ExprPtr(const ir::ExprPtr &)> renamed = [&](const ir::ExprPtr &expr) {
    const auto found = copies.find(plainScalar(expr));
    return found != copies.end() ? found->second : ir::mapOperands(expr, renamed);
  };
  const auto iteration = [&](ir::Block code) {
    llvm::append_range(code, loop.body);
    ir::editEachStmt(code,
                     [&](ir::Stmt &inner) { inner = ir::mapOperands(std::move(inner), renamed); });
    for (const ir::Variable *variable : carried)
      code.insert(code.begin(),
                  {stmt.location, ir::Assign{copies.at(variable), ir::ref(variable)}});
    return code;
  };

  Rewritten result{stmt};
  std::get<ir::Loop>(result.loop.node).body = {
      {stmt.location,
       ir::If{isEvenFrom(ir::ref(loop.index), loop.lower), iteration({}), iteration(swaps)}}};
  result.afterwards = swaps;
  result.afterwards.push_back(
      ir::when(ir::unary(ir::UnaryOp::Not, isEvenFrom(loop.upper, loop.lower)), swaps));
  return std::make_shared<const Rewritten>(std::move(result));
}

} // namespace quern::plan
