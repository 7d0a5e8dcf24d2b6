#include "lower/tiles/chains.h"

#include "lower/threads/reductions.h"

namespace quern::lower {
namespace {

using analysis::Poly;

/// The elements from line to line of a window, by all that they depend on.
using Pitches = std::map<std::tuple<Poly, Poly, int>, ir::ExprPtr>;

void addWindow(const analysis::Window &window, NestWriter &writer, Pitches &pitches,
               ir::Block &before) {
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
    ir::ExprPtr &shared = pitches[{window.pitch, rowBytes, array.type.bytes}];
    if (!shared) {
      shared = writer.keep(
          array.name + "_pitch",
          ir::binary(ir::BinaryOp::Divide, ir::ref(bytes), ir::integer(array.type.bytes)), before);
      chunk.adopt(*shared->as<ir::Ref>()->variable);
    }
    pitch = shared;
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

void addFold(const analysis::Fold &folded, NestWriter &writer, ir::Block &before,
             ir::Block &afterwards) {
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
  const ir::ExprPtr start =
      neutral ? neutral : writer.keep(variable.name + "_start", total, before);
  const ir::ExprPtr own = writer.keep(variable.name + "_own", start, before);
  chunk.adopt(*own->as<ir::Ref>()->variable);
  for (const analysis::Mention &mention : folded.mentions)
    writer.replacements[mention] = [own](Scope &scope) { return NestWriter::adapt(own, scope); };
  const ir::ExprPtr part = ir::ref(chunk.partial(variable.name + "_part", variable.type));
  const ir::ExprPtr hasTerms = ir::ref(chunk.partial(variable.name + "_has_terms", ir::Logical));
  const bool isSum = isRealSum(folded.update, variable.type);
  // The other phases have none.
  chunk.prologue.push_back(ir::assign(hasTerms, ir::logical(false)));
  llvm::append_values(afterwards, ir::assign(part, own),
                      ir::assign(hasTerms, isSum ? ir::logical(true) : differs(own, start)));
  chunk.merge.push_back(ir::when(hasTerms, isSum ? addPart(total, part, chunk)
                                                 : ir::Block{fold(folded.update, total, part)}));
}

} // namespace

ir::Block writeChain(llvm::function_ref<ir::Block()> write, NestWriter &writer) {
  ir::Block code;
  ir::Block afterwards;
  Pitches pitches;
  for (const analysis::Window &window : writer.tiling.windows)
    addWindow(window, writer, pitches, code);
  for (const analysis::Fold &folded : writer.tiling.folds)
    addFold(folded, writer, code, afterwards);
  llvm::append_range(code, write());
  llvm::append_range(code, afterwards);
  return code;
}

void writeJudged(const analysis::Node &node, llvm::ArrayRef<ir::ExprPtr> premises,
                 NestWriter &writer, Scope &scope, ir::Block &into) {
  writer.chunk.adopt(*writer.chunk.last);
  const ir::ExprPtr answer = NestWriter::adapt(ir::ref(writer.chunk.last), scope);
  ir::Block code{ir::assign(answer, ir::integer(0))};
  writer.copy(node, scope, code);
  for (const ir::ExprPtr &premise : llvm::reverse(premises))
    code = {ir::when(writer.copy(premise, node.webs, scope), std::move(code))};
  code.insert(code.begin(), ir::assign(answer, ir::integer(-1)));
  into.push_back(
      ir::when(ir::binary(ir::BinaryOp::Equal, answer, ir::integer(0)), std::move(code)));
}

} // namespace quern::lower
