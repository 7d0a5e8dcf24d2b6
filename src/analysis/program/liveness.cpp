#include "analysis/program/liveness.h"

#include "analysis/program/indices.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::analysis {
namespace {

/// What the statement sets without reading it, or null.
ir::ExprPtr targetOf(const ir::Stmt &stmt) {
  if (const auto *assign = stmt.as<ir::Assign>())
    return assign->target;
  const auto *call =
      stmt.as<ir::CallStmt>() ? stmt.as<ir::CallStmt>()->call->as<ir::Call>() : nullptr;
  return call != nullptr && call->drawsRandom && !call->arguments.empty() ? call->arguments.front()
                                                                          : nullptr;
}

bool overwrites(const ir::Stmt &stmt, const ir::Variable &variable) {
  if (const auto *loop = stmt.as<ir::Loop>())
    return loop->index == &variable;
  const ir::ExprPtr target = targetOf(stmt);
  return target && !variable.isArray() && target->as<ir::Ref>()->variable == &variable;
}

} // namespace

llvm::SmallVector<ir::ExprPtr, 4> evaluated(const ir::Stmt &stmt) {
  if (const auto *opaque = stmt.as<ir::OpaqueStmt>()) {
    llvm::SmallVector<ir::ExprPtr, 4> operands(opaque->reads.begin(), opaque->reads.end());
    for (const ir::ExprPtr &written : opaque->writes)
      llvm::append_range(operands, ir::operands(*written));
    return operands;
  }
  const ir::ExprPtr target = targetOf(stmt);
  if (!target)
    return ir::operands(stmt);
  auto operands = ir::operands(*target);
  if (const auto *assign = stmt.as<ir::Assign>())
    operands.push_back(assign->value);
  return operands;
}

Liveness::Liveness(const CallGraph &graph)
    : graph_(graph), sharedIndices_(findSharedIndices(graph)) {}

std::size_t Liveness::FlowGraph::label(ir::LabelId id) {
  const auto [entry, added] = labels.try_emplace(id, nodes.size());
  if (added)
    nodes.emplace_back();
  return entry->second;
}

void Liveness::FlowGraph::follow(const ir::Block &construct, std::size_t next) {
  ir::forEachStmt(construct, [&](const ir::Stmt &stmt) {
    after[&stmt] = next;
    if (const auto *opaque = stmt.as<ir::OpaqueStmt>(); opaque != nullptr && opaque->construct)
      follow(opaque->construct->body, next);
  });
}

std::size_t Liveness::FlowGraph::add(const ir::Block &block, std::size_t next) {
  for (const ir::Stmt &stmt : llvm::reverse(block)) {
    after[&stmt] = next;
    std::vector<std::size_t> successors;
    const std::size_t self = stmt.as<ir::Label>() ? label(stmt.as<ir::Label>()->id) : nodes.size();
    if (self == nodes.size())
      nodes.emplace_back();
    std::visit(
        ir::Overloaded{[&](const ir::If &node) {
                         successors = {add(node.then, next), add(node.otherwise, next)};
                       },
                       [&](const ir::Loop &node) {
                         const std::size_t test = nodes.size();
                         nodes.emplace_back();
                         const std::size_t body = add(node.body, test);
                         nodes[test].successors = {body, next};
                         successors = {test};
                       },
                       [&](const ir::While &node) { successors = {add(node.body, self), next}; },
                       [&](const ir::Goto &node) { successors = {label(node.target)}; },
                       [&](const ir::Return &) { successors = {0}; }, [&](const ir::Stop &) {},
                       [&](const ir::OpaqueStmt &node) {
                         successors = {next};
                         if (node.construct)
                           follow(node.construct->body, next);
                         for (const ir::LabelId target : node.jumps)
                           successors.push_back(label(target));
                         if (node.mayReturn)
                           successors.push_back(0);
                       },
                       [&](const auto &) { successors = {next}; }},
        stmt.node);
    nodes[self] = {&stmt, std::move(successors)};
    next = self;
  }
  return next;
}

const Liveness::FlowGraph &Liveness::flowGraph(const ir::Procedure &procedure) {
  const auto [entry, added] = flows_.try_emplace(&procedure);
  FlowGraph &flow = entry->second;
  if (added) {
    flow.nodes.emplace_back();
    flow.entry = flow.add(procedure.body, 0);
  }
  return flow;
}

bool Liveness::reads(const ir::ExprPtr &expr, const ir::Variable &variable) {
  const auto inside = [&](const ir::ExprPtr &parent) {
    return llvm::any_of(ir::operands(*parent),
                        [&](const ir::ExprPtr &operand) { return reads(operand, variable); });
  };
  if (const auto *ref = expr->as<ir::Ref>(); ref && ref->variable->storage == variable.storage)
    return true;
  const auto *call = expr->as<ir::Call>();
  if (call == nullptr || !isKnown(*call) || call->byValue)
    return inside(expr);
  for (const auto [dummy, argument] : llvm::zip(call->target->dummies, call->arguments)) {
    const auto *ref = argument->as<ir::Ref>();
    if (ref != nullptr && ref->variable->storage == variable.storage
            ? inside(argument) || isLiveOnEntry(*call->target, *dummy)
            : reads(argument, variable))
      return true;
  }
  return false;
}

Liveness::Reach Liveness::searchAfter(const ir::Procedure &host, const Stretch &stretch,
                                      const ir::Variable &variable, Reads reads) {
  const FlowGraph &flow = flowGraph(host);
  return search(flow, flow.after.at(&stretch.last), variable, stretch.inside, reads);
}

Liveness::Reach Liveness::search(const FlowGraph &flow, std::size_t start,
                                 const ir::Variable &variable, llvm::ArrayRef<ir::Stmt> skipped) {
  return search(flow, start, variable, skipped,
                [&](const ir::ExprPtr &operand) { return reads(operand, variable); });
}

Liveness::Reach Liveness::search(const FlowGraph &flow, std::size_t start,
                                 const ir::Variable &variable, llvm::ArrayRef<ir::Stmt> skipped,
                                 Reads reads) {
  std::set<const ir::Stmt *> ignored;
  ir::forEachStmt(skipped, [&](const ir::Stmt &stmt) { ignored.insert(&stmt); });
  std::vector<bool> seen(flow.nodes.size());
  for (std::vector<std::size_t> pending{start}; !pending.empty();) {
    const std::size_t position = pending.back();
    pending.pop_back();
    if (seen[position])
      continue;
    seen[position] = true;
    const Node &node = flow.nodes[position];
    if (node.stmt != nullptr && !ignored.contains(node.stmt) &&
        llvm::any_of(evaluated(*node.stmt), reads))
      return {.read = true};
    if (node.stmt == nullptr || !overwrites(*node.stmt, variable))
      llvm::append_range(pending, node.successors);
  }
  return {.exit = seen[0]};
}

bool Liveness::isLiveOnEntry(const ir::Procedure &procedure, const ir::Variable &variable) {
  const auto [entry, added] = liveOnEntry_.try_emplace(&variable, true);
  if (!added || variable.storage->escapes || !procedure.unmodelled.empty())
    return entry->second;
  const auto givesBound = [&](const ir::Variable *array) {
    return llvm::any_of(array->shape, [&](const ir::Dimension &dimension) {
      return (dimension.lower && reads(dimension.lower, variable)) ||
             (dimension.upper && reads(dimension.upper, variable));
    });
  };
  // The length of a string is not in the IR, and may come from any integer.
  const auto hasLength = [&](const ir::Variable *other) {
    return other->type.bytes == 0 && variable.type.kind == ir::TypeKind::Integer &&
           other->storage->kind == ir::StorageKind::Automatic;
  };
  const FlowGraph &flow = flowGraph(procedure);
  entry->second = llvm::any_of(procedure.variables, givesBound) ||
                  llvm::any_of(procedure.variables, hasLength) ||
                  search(flow, flow.entry, variable, {}).read;
  return entry->second;
}

bool Liveness::isLiveAfter(const ir::Procedure &host, const Stretch &stretch,
                           const ir::Variable &variable, bool readsOwn) {
  const ir::Storage &storage = *variable.storage;
  // Only what a stretch sets is asked about, and one that sets these is in no loop over them.
  if (sharedIndices_.contains(&storage))
    return false;
  if (storage.owner != &host || ir::isBorrowed(storage) || storage.escapes ||
      graph_.isHandedOut(storage))
    return true;
  const FlowGraph &flow = flowGraph(host);
  const auto skipped = readsOwn ? llvm::ArrayRef<ir::Stmt>() : stretch.inside;
  const Reach reach = search(flow, flow.after.at(&stretch.last), variable, skipped);
  if (reach.read || host.kind == ir::ProcedureKind::Main)
    return reach.read;
  if (storage.kind != ir::StorageKind::Static)
    return reach.exit && &variable == host.result;
  // The next call may come before this one returns.
  return search(flow, flow.entry, variable, skipped).read;
}

} // namespace quern::analysis
