#include "lower/lanes/lanes.h"

#include "ir/walk.h"
#include "lower/lanes/kernel.h"
#include "lower/threads/kernels.h"

namespace quern::lower {
namespace {

using analysis::Poly;
using ir::BinaryOp;
using ir::ExprPtr;

/// Each buffer starts on a cache line, and in another set of the cache than the one before.
constexpr std::int64_t BufferAlignment = 64;
constexpr std::int64_t BufferGap = 5 * BufferAlignment;

ExprPtr operator+(const ExprPtr &a, const ExprPtr &b) { return ir::binary(BinaryOp::Add, a, b); }
ExprPtr operator-(const ExprPtr &a, const ExprPtr &b) {
  return ir::binary(BinaryOp::Subtract, a, b);
}
ExprPtr operator*(const ExprPtr &a, std::int64_t b) {
  return ir::binary(BinaryOp::Multiply, a, ir::integer(b));
}
ExprPtr operator/(const ExprPtr &a, std::int64_t b) {
  return ir::binary(BinaryOp::Divide, a, ir::integer(b));
}

ExprPtr keep(const std::string &name, const ExprPtr &value, const Job &job, ir::Block &into) {
  const ExprPtr local = ir::ref(job.addVariable(name, value->type, ir::StorageKind::Automatic));
  into.push_back(ir::assign(local, value));
  return local;
}

/// Passing a local itself would keep it out of registers.
ExprPtr argument(const ir::Variable *variable, bool needsAddress) {
  const bool isCopied = !needsAddress && !variable->isArray() &&
                        variable->type.kind != ir::TypeKind::Other &&
                        !ir::isBorrowed(*variable->storage) && !variable->storage->escapes;
  return isCopied ? ir::unary(ir::UnaryOp::Parentheses, ir::ref(variable)) : ir::ref(variable);
}

/// Runs as many whole vectors as `count` iterations have, from the index `next`, and advances that.
ir::Block runGroups(plan::Lanes &lanes, const Job &job, Copier &copier, const ExprPtr &next,
                    const ExprPtr &count, VariableMap name,
                    llvm::function_ref<ExprPtr(const Poly &)> value,
                    llvm::function_ref<ExprPtr(const ir::Variable &)> address) {
  const Kernel kernel = writeKernel(lanes, job, copier);
  const int width = lanes.runs.width;
  const int span = lanes.runs.span;
  ir::Block code;
  const ExprPtr vectors = keep("vectors", count / width, job, code);
  const auto isPositive = [](const ExprPtr &number) {
    return ir::binary(BinaryOp::Greater, number, ir::integer(0));
  };
  ir::Block run;
  ir::Block call;
  std::vector<ExprPtr> arguments{next, vectors};
  const ExprPtr memory = ir::ref(job.addVariable("memory", ir::Int64, ir::StorageKind::Automatic));
  ExprPtr end = ir::integer(0);
  for (const ir::Variable *array : kernel.buffers) {
    const auto &[sharing, bytes] = lanes.form.arrays.find(array)->second;
    const ir::Type type = plan::partOf(array->type);
    const ExprPtr start =
        memory + end - (sharing ? value(sharing->firstByte * span) : ir::integer(0));
    arguments.push_back(
        ir::make(type, ir::Ref{job.addVariable(array->name, type, ir::StorageKind::Pointee),
                               {ir::integer(0)},
                               ir::convert(start, ir::Pointer),
                               {ir::integer(type.bytes)}}));
    const ExprPtr size = ir::intrinsic(
        ir::IntrinsicOp::Max,
        {sharing ? value(sharing->lastByte - sharing->firstByte + 1) : rename(bytes, name),
         ir::integer(0)});
    if (sharing && sharing->readsInitial)
      call.push_back(
          callStatement("quern_fill_lanes",
                        {memory + end, address(*sharing->variable) + value(sharing->firstByte),
                         size, ir::integer(type.bytes), ir::integer(span)}));
    end = keep(array->name + "_end",
               end + (size * span + ir::integer(BufferGap)) / BufferAlignment * BufferAlignment,
               job, run);
  }
  for (const ir::Variable *variable : kernel.shared)
    arguments.push_back(argument(name(*variable), lanes.form.reduced.contains(variable)));
  llvm::append_values(call, callKernel(*kernel.procedure, arguments, job),
                      ir::assign(next, next + vectors * (width * lanes.form.step)));
  if (!kernel.buffers.empty()) {
    run.push_back(
        ir::assign(memory, ir::make(ir::Int64, ir::Call{"quern_lane_memory", nullptr, {end}})));
    call = {ir::when(isPositive(memory), call)};
  }
  llvm::append_range(run, call);
  code.push_back(ir::when(isPositive(vectors), run));
  return code;
}

/// Adds the code that `start` writes for the index's first value, and then the rest of the loop.
void addBefore(ir::Stmt stmt, const Job &job, ir::Block &into,
               llvm::function_ref<ir::Block(const ExprPtr &next)> start) {
  ir::Loop &loop = std::get<ir::Loop>(stmt.node);
  const ir::Type type = loop.index->type;
  into.push_back(ir::statement(
      ir::Comment{"Whole groups of iterations run as vectors. The loop below runs the rest."}));
  const ExprPtr next = keep(loop.index->name + "_next",
                            ir::convert(ir::convert(loop.lower, type), ir::Int64), job, into);
  if (!loop.retests)
    loop.upper = keep(loop.index->name + "_last", loop.upper, job, into);
  llvm::append_range(into, start(next));
  loop.lower = ir::convert(next, type);
  into.push_back(std::move(stmt));
}

} // namespace

void addInnerLanes(plan::Lanes &lanes, ir::Stmt loop, const Job &job, Copier &copier, Scope &scope,
                   ir::Block &into) {
  const analysis::LoopFacts &facts = *lanes.plan.facts;
  const Job inner{.plan = lanes.plan,
                  .facts = facts,
                  .name = job.name + "_tests_" + std::to_string(job.added.size()),
                  .pool = job.pool,
                  .added = job.added,
                  .wide = job.wide,
                  .isForLanes = true};
  Launcher launcher(inner);
  const ir::Variable *index = job.addVariable("next", ir::Int64, ir::StorageKind::Dummy);
  const ir::Procedure &tests = launcher.finishWith(
      index, runGroups(
                 lanes, job, copier, ir::ref(index),
                 launcher.value(facts.trips - (lanes.sparesLast ? 1 : 0)),
                 [&](const ir::Variable &variable) { return launcher.variable(variable); },
                 [&](const Poly &value) { return launcher.value(value); },
                 [&](const ir::Variable &variable) { return launcher.addressOf(variable); }));
  addBefore(std::move(loop), job, into, [&](const ExprPtr &next) -> ir::Block {
    std::vector<ExprPtr> arguments{next};
    for (const ir::Variable *original : llvm::make_first_range(launcher.arguments()))
      arguments.push_back(
          argument(scope.variable(*original),
                   launcher.locates(*original) || facts.written.contains(original->storage)));
    return {ir::statement(ir::CallStmt{ir::make({}, ir::Call{tests.name, &tests, arguments})})};
  });
}

void addChunkLanes(plan::Lanes &lanes, ir::Stmt loop, Chunk &chunk, Copier &copier,
                   ir::Block &into) {
  const Job &job = chunk.job;
  // Which iterations run in lanes must not depend on where chunks are cut.
  const Poly &trips = job.facts.trips;
  const Poly limit = job.facts.values->select(job.facts.values->atLeast(trips, lanes.leastTrips()),
                                              trips - (lanes.sparesLast ? 1 : 0), 0);
  const ExprPtr end = ir::intrinsic(
      ir::IntrinsicOp::Min, {ir::ref(chunk.last) + ir::integer(1), chunk.before("limit", limit)});
  addBefore(std::move(loop), job, into, [&](const ExprPtr &next) {
    return runGroups(
        lanes, job, copier, next, end - ir::ref(chunk.first),
        [&](const ir::Variable &variable) { return chunk.variable(variable); },
        [&](const Poly &value) { return chunk.before("bytes", value); },
        [&](const ir::Variable &variable) {
          return ir::unary(ir::UnaryOp::Address, ir::ref(chunk.variable(variable)));
        });
  });
}

} // namespace quern::lower
