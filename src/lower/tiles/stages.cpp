#include "lower/tiles/stages.h"

#include "lower/threads/reductions.h"

namespace quern::lower {
namespace {

using ir::integer;

ir::ExprPtr ask(const char *function, std::vector<ir::ExprPtr> arguments) {
  return ir::binary(ir::BinaryOp::NotEqual,
                    ir::make(ir::Int64, ir::Call{function, nullptr, std::move(arguments)}),
                    integer(0));
}

ir::ExprPtr numbered(std::size_t stage) { return integer(static_cast<std::int64_t>(stage)); }

ir::Block waitsOf(const analysis::Stage &stage) {
  ir::Block waits;
  for (const auto &[other, below, above] : stage.after)
    waits.push_back(
        callStatement("quern_follow", {numbered(other), integer(below), integer(above)}));
  return waits;
}

/// Each block starts afresh, and every thread then merges what all the blocks have left.
ir::Block foldBlocks(const analysis::Stage &stage, BoundedLoop loop, NestWriter &writer,
                     Scope &scope) {
  ir::Block code;
  ir::Block block;
  ir::Block restore;
  ir::Block merge;
  for (const auto &[update, variable] : stage.folds) {
    const ir::ExprPtr total = ir::ref(scope.variable(*variable));
    const ir::ExprPtr start = writer.keep(variable->name + "_start", total, code);
    const ir::ExprPtr neutral = identity(update.op, variable->type);
    block.push_back(ir::assign(total, neutral ? neutral : start));
    const std::vector arguments{writer.keep(variable->name + "_part", total, loop.code),
                                integer(variable->type.bytes)};
    loop.code.push_back(callStatement("quern_give", arguments));
    restore.push_back(ir::assign(total, start));
    llvm::append_values(merge, callStatement("quern_take", arguments),
                        fold(update, total, arguments.front()));
  }
  llvm::append_range(block, loop.code);
  code.push_back(
      ir::statement(ir::While{ask("quern_next_block", {loop.first, loop.last}), std::move(block)}));
  llvm::append_range(code, restore);
  code.push_back(ir::statement(ir::While{ask("quern_next_parts", {}), std::move(merge)}));
  return code;
}

} // namespace

ir::Block writeStage(const analysis::Stages &stages, std::size_t number, ir::Block work) {
  const analysis::Stage &stage = stages.list[number];
  const auto isFollowed = [&](const analysis::Stage &other) {
    return llvm::any_of(other.after, [&](const auto &wait) { return wait.stage == number; });
  };
  if (stage.kind == runtime::StageKind::Repeated && stage.after.empty() &&
      llvm::none_of(stages.list, isFollowed))
    return work;
  ir::Block code = waitsOf(stage);
  llvm::append_range(code, work);
  return {ir::when(
      ask("quern_enter", {numbered(number), integer(static_cast<std::int64_t>(stage.kind))}),
      std::move(code))};
}

ir::Block writeDivided(const analysis::Stages &stages, std::size_t number, BoundedLoop loop,
                       NestWriter &writer, Scope &scope) {
  const analysis::Stage &stage = stages.list[number];
  ir::Block code{callStatement("quern_divide", {numbered(number), loop.first, loop.last,
                                                integer(loop.step), integer(loop.grain)})};
  llvm::append_range(code, waitsOf(stage));
  llvm::append_range(code, stage.folds.empty() ? std::move(loop.code)
                                               : foldBlocks(stage, loop, writer, scope));
  return code;
}

ir::Block writeExit(Chunk &chunk) {
  const auto &rewritten = chunk.job.plan.rewritten;
  if (!rewritten || rewritten->stops == nullptr)
    return {};
  ir::Block leave = chunk.epilogue;
  llvm::append_values(leave, ir::assign(ir::ref(chunk.last), integer(-1)),
                      ir::statement(ir::Return{}));
  return {ir::when(ir::ref(chunk.variable(*rewritten->stops)), std::move(leave))};
}

} // namespace quern::lower
