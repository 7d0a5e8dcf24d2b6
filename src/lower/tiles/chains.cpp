#include "lower/tiles/chains.h"

#include "lower/threads/reductions.h"

namespace quern::lower {
namespace {

using analysis::Poly;

void addWindow(const analysis::Window &window, NestWriter &writer, ir::Block &before) {
  Chunk &chunk = writer.chunk;
  const ir::Variable &array = *window.variable;
  const Poly rowBytes = writer.values.select(window.holds, window.rowBytes, 0);
  const ir::Variable *own = chunk.view(array.name + "_window", array.type, fromZero({0}), array,
                                       runtime::Sharing::Window, window.firstByte, rowBytes);
  chunk.adopt(*own);
  ir::ExprPtr pitch = ir::integer(0);
  if (window.pitch != 0) {
    const ir::Variable *given =
        chunk.launcher.snapshot(array.name + "_pitch", chunk.launcher.value(window.pitch));
    const ir::Variable *bytes =
        chunk.view(array.name + "_pitch_bytes", ir::Int64, {}, *given, runtime::Sharing::Lines,
                   window.firstLine, window.lastLine - window.firstLine + 1);
    pitch = writer.keep(
        array.name + "_pitch",
        ir::binary(ir::BinaryOp::Divide, ir::ref(bytes), ir::integer(array.type.bytes)), before);
    chunk.adopt(*pitch->as<ir::Ref>()->variable);
  }
  for (const auto &[mention, element] : window.elements)
    writer.replacements[mention] = [&writer, &element, own, pitch,
                                    id = mention.first](Scope &scope) {
      const NestWriter::Path &path = writer.tiling.structure.units[id].loops;
      ir::ExprPtr subscript = writer.integer(element.first, path, scope);
      if (element.second != 0)
        subscript = subscript +
                    NestWriter::adapt(pitch, scope) * writer.integer(element.second, path, scope);
      return ir::ref(scope.variable(*own), {subscript});
    };
}

/// Returns the statement that leaves the tile's terms for the merge.
ir::Stmt addFold(const analysis::Fold &folded, NestWriter &writer, ir::Block &before,
                 ir::Block &merge) {
  Chunk &chunk = writer.chunk;
  const ir::Variable &variable = *folded.variable;
  ir::ExprPtr total;
  if (folded.web)
    total = writer.cells.at(*folded.web);
  else if (!variable.isArray())
    total = ir::ref(chunk.original(variable));
  else
    total = ir::ref(
        chunk.original(variable),
        {chunk.before(variable.name + "_at", divide(folded.offset, variable.type.bytes).quotient)});
  const ir::ExprPtr neutral = identity(folded.update.op, variable.type);
  const ir::ExprPtr own = writer.keep(variable.name + "_own", neutral ? neutral : total, before);
  chunk.adopt(*own->as<ir::Ref>()->variable);
  for (const analysis::Mention &mention : folded.mentions)
    writer.replacements[mention] = [own](Scope &scope) { return NestWriter::adapt(own, scope); };
  const ir::ExprPtr part = ir::ref(chunk.partial(variable.name + "_part", variable.type));
  merge.push_back(fold(folded.update, total, part));
  return ir::assign(part, own);
}

} // namespace

ir::Block writeChain(llvm::function_ref<ir::Block()> write, NestWriter &writer) {
  Chunk &chunk = writer.chunk;
  ir::Block code;
  ir::Block afterwards;
  ir::Block merge;
  for (const analysis::Window &window : writer.tiling.windows)
    addWindow(window, writer, code);
  for (const analysis::Fold &folded : writer.tiling.folds)
    afterwards.push_back(addFold(folded, writer, code, merge));
  if (!merge.empty()) {
    // The other phases have no terms.
    const ir::ExprPtr hasTerms = ir::ref(chunk.partial("has_terms", ir::Logical));
    chunk.prologue.push_back(ir::assign(hasTerms, ir::logical(false)));
    afterwards.push_back(ir::assign(hasTerms, ir::logical(true)));
    chunk.merge.push_back(ir::when(hasTerms, std::move(merge)));
  }
  llvm::append_range(code, write());
  llvm::append_range(code, afterwards);
  return code;
}

} // namespace quern::lower
