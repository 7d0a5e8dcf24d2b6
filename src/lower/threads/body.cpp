#include "lower/threads/body.h"

#include "ir/walk.h"
#include "lower/lanes/lanes.h"
#include "lower/tasks/tasks.h"
#include "lower/threads/ends.h"
#include "lower/threads/reductions.h"
#include "lower/tiles/phases.h"
#include "lower/tiles/skeleton.h"

namespace quern::lower {
namespace {

using analysis::Role;
using analysis::Sharing;
using ir::BinaryOp;

ir::ExprPtr startValue(const Sharing &sharing, Chunk &chunk) {
  const ir::Variable &variable = *sharing.variable;
  if (sharing.role == Role::Redirected)
    return ir::make(ir::Pointer,
                    ir::Unary{ir::UnaryOp::Address, ir::ref(chunk.variable(*sharing.leader))});
  if (sharing.role != Role::Induction)
    return originalValue(variable, chunk);
  const analysis::LoopFacts &facts = chunk.job.facts;
  Formulas formulas(*facts.values, [&](analysis::AtomId id) {
    const ir::Variable *source = (*facts.values)[id].variable;
    return id == facts.counter
               ? ir::ref(chunk.first)
               : chunk.before((source != nullptr ? source->name : "value") + "_start",
                              chunk.launcher.leaf(id));
  });
  return formulas.integer(sharing.start);
}

/// Whether another thread may write it while the loop runs, if the loop does not. Ranks keep track
/// of who has written what, and count on the store.
bool mayBeAnothers(const ir::Variable &variable, const Job &job) {
  const ir::Storage &storage = *variable.storage;
  const bool isOwn = storage.owner == job.plan.host && !storage.escapes &&
                     (storage.kind == ir::StorageKind::Automatic ||
                      job.plan.host->kind == ir::ProcedureKind::Main);
  return !isOwn && !job.plan.spreadWork && variable.type.kind != ir::TypeKind::Character;
}

/// Gives a thread's own scalar its first value, and takes its last.
void addPrivateScalar(const Sharing &sharing, Chunk &chunk, ir::Block &lastValues) {
  const ir::ExprPtr own = ir::ref(chunk.variable(*sharing.variable));
  if (chunk.job.isLockstep() && sharing.isLive) {
    const ir::Variable &variable = *sharing.variable;
    const ir::ExprPtr kept =
        ir::ref(chunk.view(variable.name + "_kept", variable.type, {}, variable,
                           runtime::Sharing::PrivateCopy, 0, variable.type.bytes));
    chunk.prologue.push_back(ir::assign(own, kept));
    chunk.epilogue.push_back(ir::assign(kept, own));
    return;
  }
  // One that is live may be written in no iteration.
  if (sharing.role == Role::Private && !sharing.readsInitial && !sharing.isLive)
    return;
  const ir::ExprPtr start = ir::convert(startValue(sharing, chunk), own->type);
  chunk.prologue.push_back(ir::assign(own, start));
  if (!sharing.isLive)
    return;
  const ir::Variable &variable = *sharing.variable;
  const ir::ExprPtr original = ir::ref(chunk.original(variable));
  if (!mayBeAnothers(variable, chunk.job)) {
    lastValues.push_back(ir::assign(original, own));
    return;
  }
  const ir::ExprPtr last = ir::ref(chunk.local(variable.name + "_last", own->type));
  const ir::ExprPtr first = sharing.role == Role::Private ? start : originalValue(variable, chunk);
  llvm::append_values(
      lastValues, ir::assign(last, own),
      callStatement("quern_store", {original, last, first, ir::integer(own->type.bytes)}));
}

ir::Block chunkLoop(Chunk &chunk, Copier &copier) {
  const Job &job = chunk.job;
  const ir::Variable *index = chunk.variable(*job.loop().index);
  const ir::ExprPtr lower = chunk.before("lower", job.facts.lower);
  const ir::ExprPtr step = chunk.before("step", job.facts.step);
  const auto at = [&](const ir::Variable *number) { return lower + step * ir::ref(number); };
  if (job.plan.tiling) {
    NestWriter writer(chunk);
    return writeSkeleton(job.plan.tiling->phases.front(), at(chunk.first), at(chunk.last), writer);
  }
  ir::Block body = copier.copy(job.loop().body, chunk);
  const auto fixedStep = job.facts.step.constant();
  body.insert(body.begin(), chunk.iterationStart.begin(), chunk.iterationStart.end());
  ir::Stmt loop{job.plan.loop->location, ir::Loop{index, ir::convert(at(chunk.first), index->type),
                                                  ir::convert(at(chunk.last), index->type),
                                                  fixedStep ? ir::integer(*fixedStep, index->type)
                                                            : ir::convert(step, index->type),
                                                  std::move(body)}};
  ir::Block code;
  if (plan::Lanes *lanes = plan::lanesOf(*job.plan.loop, job.plan))
    addChunkLanes(*lanes, std::move(loop), chunk, copier, code);
  else
    code.push_back(std::move(loop));
  return code;
}

Chunked makeTaskBody(const Job &job, const plan::TaskGraph &graph, Launcher &launcher) {
  ir::Procedure &body = job.addProcedure("_task", "Runs one macrotask of those statements.");
  Chunk chunk(job, launcher);
  for (const Sharing &sharing : job.facts.sharings)
    if (ir::Block none; sharing.role == Role::Redirected)
      addPrivateScalar(sharing, chunk, none);
  Copier copier(job);
  const ir::Block code = writeTasks(graph, chunk, copier);
  body.body = chunk.prologue;
  llvm::append_range(body.body, code);
  body.dummies = chunk.dummies;
  return {.body = &body, .replay = copier.replay(), .tasks = describeTasks(graph, chunk)};
}

} // namespace

Chunked makeBody(const Job &job, Launcher &launcher) {
  if (job.plan.graph)
    return makeTaskBody(job, *job.plan.graph, launcher);
  ir::Procedure &body =
      job.isLockstep()
          ? job.addProcedure("_steps", "Runs one thread's share of some steps of that loop.")
      : job.isTiled()
          ? job.addProcedure("_tile", "Runs the part of that nest that lies in one tile.")
          : job.addProcedure("_chunk",
                             "Runs iterations first to last of that loop, counted from 0.");
  Chunked result{&body};
  Chunk chunk(job, launcher);
  ir::Block lastValues;
  for (const Sharing &sharing : job.facts.sharings) {
    if (sharing.role == Role::Reduction || sharing.role == Role::LastAssigned)
      addMerged(sharing, chunk);
    else if (sharing.role == Role::Ordered)
      addOrdered(sharing, chunk);
    else if (sharing.role != Role::Companion && sharing.isScalar)
      addPrivateScalar(sharing, chunk, lastValues);
    // What MIN and MAX make of a NaN depends on the cuts too.
    const ir::TypeKind kind = sharing.variable->type.kind;
    result.regroups |= sharing.role == Role::Reduction &&
                       sharing.update.op != analysis::UpdateOp::Compare &&
                       (kind == ir::TypeKind::Real || kind == ir::TypeKind::Complex);
  }
  Copier copier(job);
  ir::Block code = job.isTiled() ? writeTile(chunk) : chunkLoop(chunk, copier);
  peelEnds(code, job);
  result.replay = copier.replay();
  if (job.isTiled()) {
    result.phases = describePhases(*job.plan.tiling, launcher);
    const auto regroups = [](const auto &fold) {
      return fold.update.op != analysis::UpdateOp::Compare && !ir::isIntegral(fold.variable->type);
    };
    result.regroups |= llvm::any_of(job.plan.tiling->folds, regroups);
    if (const auto &stages = job.plan.tiling->phases.front().stages)
      for (const analysis::Stage &stage : stages->list)
        result.regroups |= llvm::any_of(stage.folds, regroups);
  }
  if (!lastValues.empty())
    chunk.epilogue.push_back(ir::when(ir::binary(BinaryOp::Equal, ir::ref(chunk.last),
                                                 chunk.before("final", job.facts.trips - 1)),
                                      lastValues));

  body.body = chunk.prologue;
  llvm::append_range(body.body, code);
  llvm::append_range(body.body, chunk.epilogue);
  body.dummies = chunk.dummies;
  if (!chunk.merge.empty()) {
    ir::Procedure &merge =
        job.addProcedure("_merge", "Folds in what one chunk left. Chunks are merged in order.");
    merge.body = chunk.merge;
    merge.dummies = chunk.dummies;
    result.merge = &merge;
  }
  return result;
}

} // namespace quern::lower
