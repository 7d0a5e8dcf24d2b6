#include "lower/tiles/registers.h"

#include "ir/walk.h"
#include "lower/threads/kernels.h"

#include <llvm/Support/MathExtras.h>

namespace quern::lower {
namespace {

using analysis::Poly;
using ir::BinaryOp;
using ir::integer;
using ir::StorageKind;

std::int64_t heightOf(const plan::RegisterTile &tile) {
  return std::int64_t{tile.vectors} * tile.lanes;
}

/// The procedure that takes a depth, two packed panels and a block of the target.
const ir::Procedure &makeKernel(const plan::RegisterTile &tile, const Job &job) {
  const ir::Type type = tile.target->type;
  const auto dummy = [&](const char *name, std::initializer_list<std::int64_t> extents) {
    return job.addVariable(name, extents.size() > 0 ? type : ir::Int64, StorageKind::Dummy,
                           fromZero(extents));
  };
  const auto local = [&](const std::string &name, ir::Type own) {
    return job.addVariable(name, own, StorageKind::Automatic);
  };
  const ir::Variable *depth = dummy("depth", {});
  const ir::Variable *rows = dummy("rows", {heightOf(tile), std::ssize(tile.rowOperands), 0});
  const ir::Variable *columns =
      dummy("columns", {tile.columns, std::ssize(tile.columnOperands), 0});
  const ir::Variable *block = dummy("block", {heightOf(tile), tile.columns});
  const ir::Variable *lane = local("lane", ir::Int64);
  const ir::ExprPtr step = ir::ref(local("step", ir::Int64));

  ir::Block before;
  ir::Block updates;
  ir::Block after;
  for (int column = 0; column < tile.columns; ++column)
    for (int vector = 0; vector < tile.vectors; ++vector) {
      const ir::ExprPtr row = ir::ref(lane) + integer(std::int64_t{vector} * tile.lanes);
      const ir::ExprPtr held =
          ir::ref(local("x" + std::to_string(vector) + std::to_string(column), type));
      const std::function<ir::ExprPtr(const ir::ExprPtr &)> packed = [&](const ir::ExprPtr &expr) {
        for (const auto &[operands, panel, position] :
             {std::tuple(&tile.rowOperands, rows, row),
              std::tuple(&tile.columnOperands, columns, integer(column))})
          for (const auto [number, operand] : llvm::enumerate(*operands))
            if (ir::alike(operand, expr))
              return ir::ref(panel, {position, integer(static_cast<std::int64_t>(number)), step});
        return ir::alike(expr, tile.target) ? held : ir::mapOperands(expr, packed);
      };
      before.push_back(ir::assign(held, ir::ref(block, {row, integer(column)})));
      updates.push_back(ir::assign(held, packed(tile.value)));
      after.push_back(ir::assign(ir::ref(block, {row, integer(column)}), held));
    }
  // GCC vectorizes around a loop that is tested at its end, and not around a counted one.
  constexpr ir::LabelId Done = 1;
  updates.push_back(ir::assign(step, step + integer(1)));
  updates.push_back(ir::when(ir::binary(BinaryOp::GreaterEqual, step, ir::ref(depth)),
                             {ir::statement(ir::Goto{Done})}));
  llvm::append_values(before, ir::assign(step, integer(0)),
                      ir::statement(ir::While{ir::logical(true), std::move(updates)}),
                      ir::statement(ir::Label{Done}));
  llvm::append_range(before, after);

  ir::Procedure &kernel = job.addProcedure("_block" + std::to_string(job.added.size()),
                                           "Updates a block that is held in vector registers.");
  kernel.dummies = {depth, rows, columns, block};
  kernel.body = {countedLoop(lane, integer(0), integer(tile.lanes - 1), std::move(before))};
  std::get<ir::Loop>(kernel.body.front().node).lanes = tile.lanes;
  return kernel;
}

/// A shallower block is over before asking for memory has paid.
constexpr std::int64_t LeastPrefetchDepth = 128;

class BlockWriter {
public:
  BlockWriter(const plan::RegisterTile &tile, const plan::Phase &phase, NestWriter &writer)
      : tile_(tile), phase_(phase), writer_(writer), chunk_(writer.chunk),
        unit_(writer.tiling.structure.units[tile.unit]) {}

  ir::Block run() {
    ir::Block code;
    for (std::size_t level = 0; level < unit_.loops.size(); ++level)
      addRange(level, code);
    depth_ = writer_.keep(
        "depth", ranges_[tile_.depth].last - ranges_[tile_.depth].first + integer(1), code);
    ir::Block body = writeProduct();
    for (std::size_t level = unit_.loops.size(); level-- > 0;)
      if (level != tile_.row && level != tile_.column && level != tile_.depth) {
        const ir::Variable *counter = chunk_.local(indexAt(level)->name + "_each", ir::Int64);
        body.insert(body.begin(), ir::assign(ir::ref(indexAt(level)), ir::ref(counter)));
        body = {countedLoop(counter, ranges_[level].first, ranges_[level].last, std::move(body))};
      }
    llvm::append_range(code, body);
    return code;
  }

private:
  struct Range {
    ir::ExprPtr first;
    ir::ExprPtr last;
  };
  using Body = llvm::function_ref<ir::Block(const ir::ExprPtr &)>;

  const ir::Variable *indexAt(std::size_t level) {
    return chunk_.variable(*writer_.tiling.structure.loops[unit_.loops[level]].index());
  }

  void addRange(std::size_t level, ir::Block &into) {
    const plan::TileAxis &axis = phase_.axes[tile_.axes[level]];
    const Poly &position = axis.positions.at(tile_.unit);
    const analysis::AtomId coordinate = writer_.tiling.coordinates[level];
    const std::int64_t sign = analysis::factorOf(position, coordinate);
    const auto end = [&](const char *suffix, analysis::AtomId side) {
      const Poly index = (Poly::of(side) - position) * sign + Poly::of(coordinate);
      return writer_.keep(indexAt(level)->name + suffix, writer_.integer(index, {}, chunk_), into);
    };
    ranges_.push_back({end("_from", sign > 0 ? axis.low : axis.high),
                       end("_to", sign > 0 ? axis.high : axis.low)});
  }

  const ir::Variable *buffer(const char *name, std::int64_t width, std::int64_t operands,
                             std::int64_t length) {
    const ir::Type type = tile_.target->type;
    return chunk_.buffer(name, type, fromZero({width, operands, 0}), runtime::Sharing::Scratch,
                         width * operands * length * type.bytes);
  }

  /// A loop over the panels of a level. The body gets a panel's number.
  ir::Stmt forPanels(std::size_t level, std::int64_t width, Body body) {
    const ir::Variable *panel = chunk_.local(indexAt(level)->name + "_panel", ir::Int64);
    return countedLoop(
        panel, integer(0),
        ir::binary(BinaryOp::Divide, ranges_[level].last - ranges_[level].first, integer(width)),
        body(ir::ref(panel)));
  }

  /// Makes a loop that sets the index of a level to each of those in a panel, and past the end to
  /// the last. Its body gets the position in the panel.
  using Sweep = llvm::function_ref<ir::Stmt(Body)>;

  /// With `isInnermost`, a whole panel has code of its own. A branch inside the loops around the
  /// sweep would be turned into masks.
  ir::Block inPanel(std::size_t level, std::int64_t width, const ir::ExprPtr &panel,
                    bool isInnermost, llvm::function_ref<ir::Block(Sweep)> write) {
    const ir::Variable *index = indexAt(level);
    const ir::Type type = countingType(*index);
    const ir::Variable *position = chunk_.local(index->name + "_at", type);
    ir::Block code;
    const ir::ExprPtr start =
        writer_.keep(index->name + "_base",
                     ir::convert(ranges_[level].first + panel * integer(width), type), code);
    const ir::ExprPtr room = ir::convert(ranges_[level].last, type) - start;
    const auto version = [&](const ir::ExprPtr &offset) {
      return write([&](Body body) {
        ir::Block each = body(ir::ref(position));
        each.insert(each.begin(), ir::assign(ir::ref(index), start + offset));
        return countedLoop(position, integer(0, type), integer(width - 1, type), std::move(each));
      });
    };
    const ir::Block edge = version(ir::intrinsic(ir::IntrinsicOp::Min, {ir::ref(position), room}));
    if (isInnermost)
      code.push_back(
          ir::statement(ir::If{ir::binary(BinaryOp::GreaterEqual, room, integer(width - 1, type)),
                               version(ir::ref(position)), edge}));
    else
      llvm::append_range(code, edge);
    return code;
  }

  ir::Block forPanel(std::size_t level, std::int64_t width, const ir::ExprPtr &panel,
                     bool isInnermost, Body body) {
    return inPanel(level, width, panel, isInnermost,
                   [&](Sweep sweep) { return ir::Block{sweep(body)}; });
  }

  /// Packs one panel, step by step along the depth. Its steps are numbered from `start`.
  ir::Block packPanel(std::size_t level, std::int64_t width, const ir::ExprPtr &panel,
                      const std::vector<ir::ExprPtr> &operands, const ir::Variable *into,
                      const ir::ExprPtr &start) {
    return inPanel(level, width, panel, true, [&](Sweep sweep) -> ir::Block {
      return {forDepth([&](const ir::ExprPtr &step) -> ir::Block {
        return {
            sweep([&](const ir::ExprPtr &at) { return pack(operands, into, at, start + step); })};
      })};
    });
  }

  /// A loop along the depth, in the user's order. The body gets the number of the step.
  ir::Stmt forDepth(Body body) {
    const ir::Variable *index = indexAt(tile_.depth);
    const ir::Type type = countingType(*index);
    const ir::Variable *step = chunk_.local(index->name + "_step", type);
    const Range &range = ranges_[tile_.depth];
    const bool rises = writer_.tiling.structure.loops[unit_.loops[tile_.depth]].step > 0;
    ir::Block each = body(ir::convert(ir::ref(step), ir::Int64));
    each.insert(each.begin(),
                ir::assign(ir::ref(index), rises ? ir::convert(range.first, type) + ir::ref(step)
                                                 : ir::convert(range.last, type) - ir::ref(step)));
    return ir::statement(ir::Loop{step, integer(0, type), ir::convert(depth_ - integer(1), type),
                                  integer(1, type), std::move(each), std::nullopt, true});
  }

  ir::Block pack(const std::vector<ir::ExprPtr> &operands, const ir::Variable *into,
                 const ir::ExprPtr &position, const ir::ExprPtr &step) {
    ir::Block code;
    for (const auto [number, operand] : llvm::enumerate(operands))
      code.push_back(
          {unit_.statements.front()->location,
           ir::Assign{ir::ref(into, {position, integer(static_cast<std::int64_t>(number)), step}),
                      writer_.copy(operand, unit_.webs, chunk_)}});
    return code;
  }

  ir::Stmt packRows(const ir::Variable *rows) {
    const std::int64_t height = heightOf(tile_);
    const auto line = [&](const ir::ExprPtr &panel, const ir::ExprPtr &step) {
      return forPanel(tile_.row, height, panel, true, [&](const ir::ExprPtr &row) {
        return pack(tile_.rowOperands, rows, row, panel * depth_ + step);
      });
    };
    if (tile_.packsByRows)
      return forDepth([&](const ir::ExprPtr &step) -> ir::Block {
        return {forPanels(tile_.row, height,
                          [&](const ir::ExprPtr &panel) { return line(panel, step); })};
      });
    return forPanels(tile_.row, height, [&](const ir::ExprPtr &panel) {
      return packPanel(tile_.row, height, panel, tile_.rowOperands, rows, panel * depth_);
    });
  }

  /// Part of the range of a level. It may lie past the end.
  struct Piece {
    std::size_t level;
    ir::ExprPtr offset;
    ir::ExprPtr count;
  };

  /// Asks for the elements that `expr` reads in a rectangle of indices.
  void prefetch(const ir::ExprPtr &expr, const Piece &down, const Piece &across, ir::Block &into) {
    const auto *ref = expr->as<ir::Ref>();
    if (ref == nullptr)
      for (const ir::ExprPtr &operand : ir::operands(*expr))
        prefetch(operand, down, across, into);
    if (ref == nullptr || !ir::mentions(expr, indexAt(down.level)) ||
        !ir::mentions(expr, indexAt(across.level)))
      return;
    const auto moveTo = [&](const Piece &piece, std::int64_t step) {
      const Range &range = ranges_[piece.level];
      const ir::ExprPtr index = ir::intrinsic(
          ir::IntrinsicOp::Min, {range.first + piece.offset + integer(step), range.last});
      into.push_back(ir::assign(ir::ref(indexAt(piece.level)),
                                ir::convert(index, indexAt(piece.level)->type)));
    };
    const auto address = [&](const char *name, std::int64_t downwards, std::int64_t sideways) {
      moveTo(down, downwards);
      moveTo(across, sideways);
      return writer_.keep(name, ir::unary(ir::UnaryOp::Address, expr), into);
    };
    const ir::ExprPtr corner = address("corner", 0, 0);
    const ir::ExprPtr below = address("below", 1, 0);
    const ir::ExprPtr beside = address("beside", 0, 1);
    into.push_back(
        callStatement("quern_prefetch", {corner, below, down.count, beside, across.count}));
  }

  /// While one block is updated, the next arrives, and so does a share of the next columns.
  ir::Stmt prefetchNext(const ir::ExprPtr &rowPanel, const ir::ExprPtr &columnPanel,
                        const ir::ExprPtr &target) {
    const auto divide = [](auto &a, auto &b) { return ir::binary(BinaryOp::Divide, a, b); };
    const ir::ExprPtr height = integer(heightOf(tile_));
    const ir::ExprPtr width = integer(tile_.columns);
    ir::Block code;
    const ir::ExprPtr length = ranges_[tile_.row].last - ranges_[tile_.row].first;
    const ir::ExprPtr panels = writer_.keep("panels", divide(length, height) + integer(1), code);
    const ir::ExprPtr next = rowPanel + integer(1);
    const ir::ExprPtr wraps = writer_.keep("wraps", divide(next, panels), code);
    prefetch(target, {tile_.row, (next - wraps * panels) * height, height},
             {tile_.column, (columnPanel + wraps) * width, width}, code);
    const ir::ExprPtr share = writer_.keep("share", divide(depth_, panels) + integer(1), code);
    for (const ir::ExprPtr &operand : tile_.columnOperands)
      prefetch(writer_.copy(operand, unit_.webs, chunk_), {tile_.depth, rowPanel * share, share},
               {tile_.column, (columnPanel + integer(1)) * width, width}, code);
    return ir::when(ir::binary(BinaryOp::GreaterEqual, depth_, integer(LeastPrefetchDepth)), code);
  }

  ir::Block writeProduct() {
    const std::int64_t height = heightOf(tile_);
    const auto longest = [&](std::size_t level) {
      const plan::TileAxis &axis = phase_.axes[tile_.axes[level]];
      return llvm::alignTo(axis.most, axis.grain);
    };
    const auto depth = static_cast<std::int64_t>(longest(tile_.depth));
    const ir::Variable *rows =
        buffer("rows", height, std::ssize(tile_.rowOperands),
               depth * static_cast<std::int64_t>(llvm::divideCeil(longest(tile_.row), height)));
    const ir::Variable *columns =
        buffer("columns", tile_.columns, std::ssize(tile_.columnOperands), depth);
    const ir::Variable *block = buffer("block", height, 1, tile_.columns);
    const ir::Procedure &kernel = makeKernel(tile_, chunk_.job);
    const ir::ExprPtr target = writer_.copy(tile_.target, unit_.webs, chunk_);

    const auto update = [&](const ir::ExprPtr &rowPanel, const ir::ExprPtr &columnPanel) {
      const auto move = [&](bool gathers) {
        return forPanel(
            tile_.column, tile_.columns, columnPanel, false, [&](const ir::ExprPtr &column) {
              return forPanel(
                  tile_.row, height, rowPanel, true, [&](const ir::ExprPtr &row) -> ir::Block {
                    const ir::ExprPtr held = ir::ref(block, {row, integer(0), column});
                    return {{unit_.statements.front()->location,
                             gathers ? ir::Assign{held, target} : ir::Assign{target, held}}};
                  });
            });
      };
      ir::Block code = move(true);
      code.push_back(prefetchNext(rowPanel, columnPanel, target));
      code.push_back(callKernel(kernel,
                                {depth_, ir::ref(rows, {integer(0), integer(0), rowPanel * depth_}),
                                 ir::ref(columns), ir::ref(block)},
                                chunk_.job));
      llvm::append_range(code, move(false));
      return code;
    };
    return {packRows(rows),
            forPanels(tile_.column, tile_.columns, [&](const ir::ExprPtr &columnPanel) {
              ir::Block code = packPanel(tile_.column, tile_.columns, columnPanel,
                                         tile_.columnOperands, columns, integer(0));
              code.push_back(forPanels(tile_.row, height, [&](const ir::ExprPtr &rowPanel) {
                return update(rowPanel, columnPanel);
              }));
              return code;
            })};
  }

  const plan::RegisterTile &tile_;
  const plan::Phase &phase_;
  NestWriter &writer_;
  Chunk &chunk_;
  const analysis::Unit &unit_;
  /// The indices in the tile, at each level.
  std::vector<Range> ranges_;
  ir::ExprPtr depth_;
};

} // namespace

ir::Block writeBlock(const plan::RegisterTile &tile, const plan::Phase &phase, NestWriter &writer) {
  return BlockWriter(tile, phase, writer).run();
}

} // namespace quern::lower
