#include "lower/tiles/phases.h"

#include "lower/tiles/chains.h"
#include "lower/tiles/registers.h"
#include "lower/tiles/skeleton.h"

namespace quern::lower {
namespace {

using analysis::Poly;
using ir::BinaryOp;
using ir::integer;

/// The runtime streams along its axis 0, so a phase that does not gets one of a single point.
std::size_t firstAxis(const plan::Phase &phase) { return phase.streams ? 0 : 1; }

ir::ExprPtr member(const Chunk &chunk, std::size_t offset, std::size_t axis = 0) {
  return ir::ref(chunk.first, {integer(static_cast<std::int64_t>(offset / 8 + axis + 1))});
}

void expand(const plan::Expansion &expansion, NestWriter &writer) {
  Chunk &chunk = writer.chunk;
  const analysis::Structure &structure = writer.tiling.structure;
  const analysis::Web &web = structure.webs[expansion.web];
  const std::string name = web.variable->name + "_of";
  std::vector<ir::Dimension> shape;
  std::vector<ir::ExprPtr> subscripts;
  Poly bytes = web.variable->type.bytes;
  for (const auto [loop, range] :
       llvm::reverse(llvm::zip(structure.loops[web.scope].path, expansion.ranges))) {
    const auto &[least, count] = range;
    shape.push_back(
        {chunk.before(name + "_from", least), chunk.before(name + "_to", least + count - 1)});
    subscripts.push_back(ir::ref(chunk.variable(*structure.loops[loop].index())));
    bytes = bytes * count;
  }
  if (shape.empty()) {
    shape = fromZero({1});
    subscripts = {integer(0)};
  }
  const ir::Variable *buffer =
      chunk.buffer(name, web.variable->type, shape, runtime::Sharing::Temporary, bytes);
  chunk.adopt(*buffer);
  writer.cells[expansion.web] = ir::ref(buffer, subscripts);
}

ir::Block slice(const plan::TileAxis &axis, ir::Block body, NestWriter &writer) {
  const ir::ExprPtr low = writer.integer(Poly::of(axis.low), {}, writer.chunk);
  const ir::ExprPtr high = writer.integer(Poly::of(axis.high), {}, writer.chunk);
  ir::Block code{
      ir::statement(ir::Comment{"Short runs of a recurrence overlap in the processor."})};
  const ir::ExprPtr end = writer.keep(axis.index->name + "_end", high, code);
  body.insert(body.begin(), ir::assign(high, ir::intrinsic(ir::IntrinsicOp::Min,
                                                           {low + integer(axis.run - 1), end})));
  body.push_back(ir::assign(low, low + integer(axis.run)));
  code.push_back(
      ir::statement(ir::While{ir::binary(BinaryOp::LessEqual, low, end), std::move(body)}));
  return code;
}

ir::Block writePhase(const plan::Phase &phase, const ir::ExprPtr &lower, const ir::ExprPtr &upper,
                     NestWriter &writer) {
  Chunk &chunk = writer.chunk;
  ir::Block code;
  for (const auto [number, axis] : llvm::enumerate(phase.axes))
    for (const auto &[atom, suffix, offset] :
         {std::tuple(axis.low, "_low", offsetof(runtime::Tile, low)),
          std::tuple(axis.high, "_high", offsetof(runtime::Tile, high))})
      writer.define(atom, *writer
                               .keep(axis.index->name + suffix,
                                     member(chunk, offset, number + firstAxis(phase)), code)
                               ->as<ir::Ref>()
                               ->variable);

  Poly hasMoreBlocks = 0;
  for (const plan::RegisterTile &tile : phase.registerTiles) {
    ir::Block block = writeBlock(tile, phase, writer);
    if (tile.isBlock == 1) {
      llvm::append_range(code, block);
      return code;
    }
    block.push_back(ir::statement(ir::Return{}));
    code.push_back(ir::when(writer.logical(tile.isBlock, {}, chunk), std::move(block)));
    hasMoreBlocks = writer.values.either(hasMoreBlocks, tile.isOccupied);
  }
  if (hasMoreBlocks != 0) {
    const ir::ExprPtr answer = ir::ref(chunk.last);
    code.push_back(ir::statement(ir::Comment{"Parts of this tile may be plain blocks."}));
    code.push_back(
        ir::when(ir::binary(BinaryOp::And, ir::binary(BinaryOp::Equal, answer, integer(0)),
                            writer.logical(hasMoreBlocks, {}, chunk)),
                 {ir::assign(answer, integer(-1)), ir::statement(ir::Return{})}));
  }
  const auto write = [&] { return writeSkeleton(phase, lower, upper, writer); };
  ir::Block skeleton = phase.seams ? writeChain(write, writer) : write();
  llvm::append_range(code, phase.axes.empty() || phase.axes.back().run == 0
                               ? skeleton
                               : slice(phase.axes.back(), skeleton, writer));
  return code;
}

} // namespace

ir::Block writeTile(Chunk &chunk) {
  NestWriter writer(chunk);
  const analysis::LoopFacts &facts = chunk.job.facts;
  const ir::ExprPtr lower = chunk.before("lower", facts.lower);
  const ir::ExprPtr upper = chunk.before("upper", facts.lower + facts.step * (facts.trips - 1));
  for (const plan::Expansion &expansion : writer.tiling.expansions)
    expand(expansion, writer);
  ir::Block code;
  for (const auto [number, phase] : llvm::enumerate(writer.tiling.phases)) {
    ir::Block own = writePhase(phase, lower, upper, writer);
    if (writer.tiling.phases.size() == 1)
      return own;
    code.push_back(
        ir::when(ir::binary(BinaryOp::Equal, member(chunk, offsetof(runtime::Tile, phase)),
                            integer(static_cast<std::int64_t>(number + 1))),
                 std::move(own)));
  }
  return code;
}

std::vector<ir::ExprPtr> describePhases(const plan::Tiling &tiling, Launcher &launcher) {
  constexpr double MostWork = 1e16;
  constexpr std::int64_t Whole = 100;
  const ir::ExprPtr work = ir::convert(
      ir::intrinsic(ir::IntrinsicOp::Min, {launcher.work(), ir::real(MostWork)}), ir::Int64);
  std::vector<ir::ExprPtr> entries;
  for (const plan::Phase &phase : tiling.phases) {
    const std::size_t start = entries.size();
    std::vector<plan::TileAxis> axes(firstAxis(phase));
    llvm::append_range(axes, phase.axes);
    const plan::Seams seams = phase.seams.value_or(plan::Seams{});
    llvm::append_values(
        entries,
        ir::binary(BinaryOp::Divide, work * integer(static_cast<std::int64_t>(phase.share * Whole)),
                   integer(Whole)),
        launcher.value(phase.bytes), integer(tiling.room), integer(phase.seams ? 1 : 0),
        integer(seams.seam), integer(seams.ends), integer(seams.halo), integer(seams.sampled),
        integer(static_cast<std::int64_t>(phase.role)), integer(std::ssize(axes)));
    for (const plan::TileAxis &axis : axes)
      llvm::append_values(entries, launcher.value(axis.first), launcher.value(axis.last),
                          integer(axis.skew), integer(axis.grain), integer(axis.least),
                          integer(axis.most),
                          integer((axis.isIndependent ? runtime::Independent : 0) |
                                  (axis.splits ? runtime::Splits : 0) | axis.division |
                                  (axis.isContiguous ? runtime::Contiguous : 0)));
    entries.resize(start + offsetof(runtime::Phase, stages) / 8);
    const analysis::Stages stages = phase.stages.value_or(analysis::Stages{});
    std::int64_t folds = 0;
    for (const analysis::Stage &stage : stages.list)
      folds = std::max(folds, std::ssize(stage.folds));
    llvm::append_values(entries, integer(std::ssize(stages.list)), integer(stages.loops()),
                        integer(folds));
  }
  return entries;
}

} // namespace quern::lower
