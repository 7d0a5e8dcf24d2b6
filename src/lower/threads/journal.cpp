#include "lower/threads/journal.h"

#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::lower {
namespace {

using ir::BinaryOp;

ir::Stmt keeping(const ir::ExprPtr &value) {
  return callStatement(
      "quern_keep", {ir::unary(ir::UnaryOp::Parentheses, value), ir::integer(value->type.bytes)});
}

ir::Stmt fetching(const ir::ExprPtr &target) {
  return callStatement("quern_fetch", {target, ir::integer(target->type.bytes)});
}

ir::ExprPtr tripsOf(const ir::Loop &loop) {
  const auto wide = [](const ir::ExprPtr &bound) { return ir::convert(bound, ir::Int64); };
  const ir::ExprPtr span = ir::binary(BinaryOp::Subtract, wide(loop.upper), wide(loop.lower));
  return ir::binary(BinaryOp::Divide, ir::binary(BinaryOp::Add, span, wide(loop.step)),
                    wide(loop.step));
}

} // namespace

ir::ExprPtr Journal::local(const char *name, ir::Type type) const {
  return ir::ref(job_.addVariable(name, type, ir::StorageKind::Automatic));
}

ir::ExprPtr Journal::fetcher(ir::Type type) {
  ir::ExprPtr &call = fetchers_[{type.kind, type.bytes}];
  if (!call) {
    ir::Procedure &function = job_.addProcedure("_fetch" + std::to_string(fetchers_.size()),
                                                "Gives the next value that a chunk has kept.");
    function.result = job_.addVariable("item", type, ir::StorageKind::Automatic);
    function.body = {fetching(ir::ref(function.result))};
    call = ir::make(type, ir::Call{function.name, &function});
  }
  return call;
}

/// Gives what stands for `value` in the replay.
ir::ExprPtr Journal::pass(const ir::ExprPtr &value, bool isInList, Record &record) {
  if (value->as<ir::StringLiteral>() || value->as<ir::IntLiteral>() || value->as<ir::RealLiteral>())
    return value;
  // A string whose length varies is made again, from strings whose lengths do not.
  if (value->type.bytes == 0)
    return ir::mapOperands(value,
                           [&](const ir::ExprPtr &part) { return pass(part, isInList, record); });
  ir::ExprPtr kept = value;
  if (record.hasCall && !isInList) {
    kept = local("item", value->type);
    record.calls.push_back(ir::assign(kept, value));
  }
  record.keeping.push_back(keeping(kept));
  if (isInList)
    return fetcher(value->type);
  ir::ExprPtr fetched = local("item", value->type);
  record.replaying.push_back(fetching(fetched));
  return fetched;
}

void Journal::add(const ir::Stmt &part, Record &record) {
  if (const auto *output = part.as<ir::Output>()) {
    ir::Stmt replayed = ir::mapOperands(part, [&](const ir::ExprPtr &value) {
      return pass(value, output->kind == ir::OutputKind::Items, record);
    });
    record.replaying.push_back(std::move(replayed));
    return;
  }
  ir::Loop loop = *part.as<ir::Loop>();
  Record inner;
  for (const ir::Stmt &next : loop.body)
    add(next, inner);
  if (!inner.replaying.empty()) {
    record.keeping.push_back(keeping(tripsOf(loop)));
    record.replaying.push_back(countedLoop(local("k", ir::Int64)->as<ir::Ref>()->variable,
                                           ir::integer(1), fetcher(ir::Int64),
                                           std::move(inner.replaying)));
  }
  loop.body = std::move(inner.keeping);
  record.keeping.push_back({part.location, std::move(loop)});
}

ir::Block Journal::keep(llvm::ArrayRef<ir::Stmt> statement) {
  if (replay_ == nullptr) {
    replay_ = &job_.addProcedure("_replay", "Runs one output statement of that loop, on the values "
                                            "that a chunk has kept.");
    replay_->dummies = {job_.addVariable("statement", ir::Int64, ir::StorageKind::Dummy)};
  }
  Record record{.hasCall = llvm::any_of(ir::operands(statement.front()), ir::hasCall)};
  for (const ir::Stmt &part : statement)
    add(part, record);
  const ir::ExprPtr number = ir::integer(std::ssize(replay_->body) + 1);
  replay_->body.push_back(
      ir::when(ir::binary(BinaryOp::Equal, ir::ref(replay_->dummies.front()), number),
               std::move(record.replaying)));

  ir::Block result{ir::statement(ir::Comment{"This output is kept, and written in its turn."})};
  llvm::append_range(result, record.calls);
  llvm::append_range(result, record.keeping);
  result.push_back(callStatement("quern_end_record", {number}));
  for (ir::Stmt &stmt : llvm::drop_begin(result))
    stmt.location = statement.front().location;
  return result;
}

} // namespace quern::lower
