#include "plan/nests/strategies.h"

#include "analysis/nests/accesses.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::plan {
namespace {

/// Whether the iterations of some loop in a step differ in the counts of their loops.
bool isUneven(analysis::Nest &nest) {
  const auto varies = [&](const Poly &value) { return nest.values().depth(value) > 1; };
  bool found = false;
  analysis::forEachStep(nest.domains().trace().loop, [&](const analysis::Step &step) {
    found |= step.counter && (varies(step.trips) || llvm::any_of(step.guard, varies));
  });
  return found;
}

} // namespace

std::optional<Tiling> tileInLockstep(PhaseMaker &maker) {
  // Shares are equal and fixed, and a block of registers gains more.
  if (isUneven(maker.nest) ||
      llvm::any_of(maker.all, [&](UnitId id) { return maker.hasInnerRegisterTile(id); }))
    return std::nullopt;
  auto stages = findStages(maker.nest);
  if (!stages || stages->list.size() > runtime::MaxStages || stages->loops() == 0)
    return std::nullopt;
  const std::int64_t loops = stages->loops();
  // Where their work is not known, the runtime judges.
  if (const auto step = maker.facts.cost.perIteration;
      step && !runtime::paysInLockstep(static_cast<std::int64_t>(std::min(*step, 1e18)) / loops,
                                       maker.isForced))
    return std::nullopt;
  auto time = maker.makeAxis({maker.stepsOf(maker.all)}, maker.all.front(), nullptr);
  if (!time)
    return std::nullopt;
  // A step in which no loop runs still counts, and may be the one that exits.
  const std::int64_t step = maker.structure.loops.front().step;
  const analysis::Trace &trace = maker.nest.domains().trace();
  time->grain = std::abs(step);
  time->first = step > 0 ? trace.lower : -trace.lower;
  time->last = time->first + (trace.loop.trips - 1) * time->grain;
  Phase phase{.units = {maker.all.begin(), maker.all.end()}};
  maker.addInterchanges(phase);
  const auto isPlain = [&](analysis::LoopId loop) {
    const std::vector<analysis::LoopId> &path = maker.structure.loops[loop].path;
    return path.size() > 1 && llvm::any_of(stages->list, [&](const analysis::Stage &stage) {
             return stage.kind == runtime::StageKind::Divided &&
                    maker.nest.unit(*stage.units.begin()).loops[1] == path[1] &&
                    stage.folds.empty();
           });
  };
  // The dependences leave out the scalars that terms are folded into.
  std::erase_if(phase.interchanges, [&](const auto &one) { return !isPlain(one.loop); });
  if (maker.source.language == ir::Language::C)
    phase.vectorLoops = findVectorLoops(maker.nest);
  std::erase_if(phase.vectorLoops, [&](analysis::LoopId loop) { return !isPlain(loop); });
  phase.axes = {std::move(*time)};
  phase.streams = true;
  llvm::append_range(maker.nest.context().facts.sharings, stages->sharings);
  phase.stages = std::move(*stages);
  Tiling tiling = maker.makeTiling({std::move(phase)});
  tiling.workFactor = 2;
  return tiling;
}

} // namespace quern::plan
