#include "plan/sequences.h"

#include "ir/build.h"
#include "ir/walk.h"

namespace quern::plan {
namespace {

/// The declarations that give their variables a constant for good. The front end may have put that
/// in the place of each use, so that the variable looks dead although the user's text reads it.
ir::Block findConstants(Code code) {
  std::multiset<const ir::Variable *> assigned;
  ir::forEachStmt(code, [&](const ir::Stmt &stmt) {
    if (const auto *assign = stmt.as<ir::Assign>())
      assigned.insert(assign->target->as<ir::Ref>()->variable);
    else if (const auto *loop = stmt.as<ir::Loop>())
      assigned.insert(loop->index);
  });
  ir::Block constants;
  for (const ir::Stmt &stmt : code)
    if (const auto *assign = stmt.as<ir::Assign>(); assign != nullptr && isConstant(assign->value))
      if (const ir::Variable *variable = assign->target->as<ir::Ref>()->variable;
          llvm::is_contained(declaredBy(stmt), variable) && assigned.count(variable) == 1 &&
          !variable->storage->escapes)
        constants.push_back(ir::assign(assign->target, assign->value));
  return constants;
}

} // namespace

bool isConstant(const ir::ExprPtr &value) {
  bool holds = true;
  ir::forEachExpr(value, [&](const ir::ExprPtr &part) {
    const auto *ref = part->as<ir::Ref>();
    holds &= ref != nullptr ? ref->variable->storage->kind == ir::StorageKind::Constant
                            : !part->as<ir::Call>() && !part->as<ir::OpaqueExpr>();
  });
  return holds;
}

std::vector<Statements> findRuns(Code block, llvm::function_ref<bool(Code)> joins, bool bridges) {
  std::vector<Statements> runs;
  std::optional<std::size_t> previous;
  while (!block.empty()) {
    const std::optional<ir::Span> &span = block.front().span;
    const Code statement = !span ? block.take_front() : block.take_while([&](const ir::Stmt &stmt) {
      return stmt.span && stmt.span->begin == span->begin;
    });
    block = block.drop_front(statement.size());
    if ((!span && !(bridges && previous)) || !joins(statement)) {
      previous.reset();
      continue;
    }
    if (!previous || (!bridges && span->follows != previous))
      runs.emplace_back();
    runs.back().push_back(statement);
    previous = span ? span->begin : previous;
  }
  return runs;
}

bool jumpsBack(Code body) {
  std::set<ir::LabelId> passed;
  bool found = false;
  ir::forEachStmt(body, [&](const ir::Stmt &stmt) {
    if (const auto *label = stmt.as<ir::Label>())
      passed.insert(label->id);
    found |= stmt.as<ir::Goto>() != nullptr && passed.contains(stmt.as<ir::Goto>()->target);
  });
  return found;
}

LoopPlan planSequence(const ir::Procedure &host, Code code, ir::Pool &pool, ir::Block copy,
                      const ir::Variable *stops) {
  const ir::Span first = code.front().span.value_or(ir::Span{});
  const ir::Span last = code.back().span.value_or(ir::Span{});
  ir::LoopSite site{first.begin, last.end, last.sharesEnd};
  llvm::SetVector<const ir::Variable *> declared;
  for (const ir::Stmt &stmt : code)
    declared.insert_range(declaredBy(stmt));
  for (const ir::Variable *variable : declared) {
    const ir::Variable &holder = pool.variables.emplace_back(ir::Variable{
        .name = "quern_" + variable->name + "_" + std::to_string(variable->bornAt.value_or(0)),
        .type = variable->type,
        .storage = &pool.storages.emplace_back(ir::Storage{.bytes = variable->type.bytes})});
    site.after.push_back(ir::assign(ir::ref(&holder), ir::ref(variable)));
  }
  ir::Storage &storage = pool.storages.emplace_back(ir::Storage{.bytes = 8, .owner = &host});
  const ir::Variable &index = pool.variables.emplace_back(
      ir::Variable{.name = "once", .type = ir::Int64, .storage = &storage, .bornAt = site.begin});
  const ir::Loop loop{&index,
                      ir::integer(0),
                      ir::integer(0),
                      ir::integer(1),
                      copy.empty() ? code.vec() : std::move(copy),
                      site};
  const auto once =
      std::make_shared<const Rewritten>(Rewritten{.loop = {code.front().location, loop},
                                                  .afterwards = findConstants(code),
                                                  .statements = code,
                                                  .stops = stops});
  return {.host = &host, .loop = &once->loop, .rewritten = once};
}

} // namespace quern::plan
