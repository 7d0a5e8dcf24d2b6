#include "plan/nests/registers.h"

#include "analysis/nests/accesses.h"
#include "analysis/nests/blocks.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace quern::plan {
namespace {

using analysis::Motion;
using analysis::Nest;
using analysis::Node;
using ir::BinaryOp;
using ir::IntrinsicOp;

/// So many columns keep two multipliers busy with few loads.
constexpr int MostColumns = 8;
constexpr std::size_t MostOperands = 3;
/// In narrower tiles, packing would cost more than a tenth of the arithmetic.
constexpr std::int64_t LeastSide = 96;

/// `if (test) x = value` as the value that it leaves in x, if the test computes `value` anyway.
std::optional<ir::Assign> asAssignment(const ir::Stmt &stmt) {
  if (const auto *assign = stmt.as<ir::Assign>())
    return *assign;
  const auto *branch = stmt.as<ir::If>();
  if (branch == nullptr || branch->then.size() + branch->otherwise.size() != 1)
    return std::nullopt;
  const auto *assign =
      (branch->then.empty() ? branch->otherwise : branch->then)[0].as<ir::Assign>();
  if (assign == nullptr || branch->condition->as<ir::Binary>() == nullptr)
    return std::nullopt;
  const auto isCompared = [&](const ir::ExprPtr &value) {
    return value->type == assign->target->type &&
           llvm::any_of(ir::operands(*branch->condition),
                        [&](const ir::ExprPtr &side) { return ir::alike(side, value); });
  };
  if (!isCompared(assign->value) || !isCompared(assign->target))
    return std::nullopt;
  std::vector<ir::ExprPtr> choices{assign->value, assign->target, branch->condition};
  if (branch->then.empty())
    std::swap(choices[0], choices[1]);
  return ir::Assign{assign->target, ir::intrinsic(IntrinsicOp::Select, choices)};
}

/// Likewise for several, each of which reads once what the one before has left in their one target.
std::optional<ir::Assign> asAssignment(llvm::ArrayRef<const ir::Stmt *> statements) {
  auto total = asAssignment(*statements.front());
  for (const ir::Stmt *stmt : statements.drop_front()) {
    const auto *next = stmt->as<ir::Assign>();
    if (!total || next == nullptr || !ir::alike(next->target, total->target) ||
        total->value->type != total->target->type)
      return std::nullopt;
    int reads = 0;
    const std::function<ir::ExprPtr(const ir::ExprPtr &)> composed = [&](const ir::ExprPtr &expr) {
      const bool isTarget = ir::alike(expr, total->target);
      reads += isTarget ? 1 : 0;
      return isTarget ? ir::unary(ir::UnaryOp::Parentheses, total->value)
                      : ir::mapOperands(expr, composed);
    };
    total->value = composed(next->value);
    if (reads != 1)
      return std::nullopt;
  }
  return total;
}

/// Whether host compilers have a vector instruction for it.
bool isVectorOperation(const ir::Expr &expr) {
  if (const auto *node = expr.as<ir::Unary>())
    return node->op == ir::UnaryOp::Negate || node->op == ir::UnaryOp::Parentheses;
  if (const auto *node = expr.as<ir::Binary>())
    return node->op == BinaryOp::Power    ? ir::constantValue(node->right) == 2
           : node->op == BinaryOp::Divide ? expr.type.kind == ir::TypeKind::Real
                                          : node->op <= BinaryOp::Greater;
  const auto *node = expr.as<ir::Intrinsic>();
  return node != nullptr && (node->op <= IntrinsicOp::Abs || node->op == IntrinsicOp::Select);
}

class Finder {
public:
  Finder(Nest &nest, UnitId id) : nest_(nest), unit_(nest.unit(id)), tile_{.unit = id} {}

  std::optional<RegisterTile> run(std::size_t outermost, const Processor &target) {
    const auto assign = asAssignment(unit_.statements);
    if (!assign || unit_.loops.size() < 3 || !target.allowsSimd ||
        llvm::any_of(unit_.loops, [&](analysis::LoopId loop) {
          return std::abs(nest_.structure().loops[loop].step) != 1;
        }))
      return std::nullopt;
    const ir::Type type = assign->target->type;
    if ((type.kind != ir::TypeKind::Real && type.kind != ir::TypeKind::Integer) ||
        (type.bytes != 4 && type.bytes != 8))
      return std::nullopt;
    // Between two statements, the skeleton may give one name another value.
    std::set<const ir::Storage *> names;
    if (!llvm::all_of(unit_.webs, [&](WebId web) {
          return names.insert(nest_.structure().webs[web].variable->storage).second;
        }))
      return std::nullopt;
    tile_.target = resolved(assign->target, unit_.webs);
    tile_.value = resolved(assign->value, unit_.webs);
    if (!isResolved_ || !chooseLevels(outermost))
      return std::nullopt;

    const auto rows = static_cast<int>(tile_.rowOperands.size());
    const auto held = static_cast<int>(tile_.columnOperands.size());
    const int spare = rows > 1 || target.vectorBytes == 16 ? 1 : 0;
    tile_.lanes = target.vectorBytes / static_cast<int>(type.bytes);
    // Three would fill AVX's registers to the last, and GCC then loads an operand for each use.
    tile_.vectors = target.vectorBytes == 32 ? 2 : 3;
    const int free = target.vectorRegisters - (tile_.vectors * rows) - held - spare;
    tile_.columns = std::min(MostColumns, free / tile_.vectors);
    return tile_;
  }

private:
  /// `expr`, which is part of a node that uses `webs`, without the scalars that the skeleton sets.
  ir::ExprPtr resolved(const ir::ExprPtr &expr, const std::set<WebId> &webs) {
    isResolved_ &= expr->as<ir::Call>() == nullptr;
    const auto *ref = expr->as<ir::Ref>();
    const auto web = llvm::find_if(webs, [&](WebId id) {
      return ref != nullptr &&
             nest_.structure().webs[id].variable->storage == ref->variable->storage;
    });
    if (web == webs.end())
      return ir::mapOperands(expr, [&](const ir::ExprPtr &part) { return resolved(part, webs); });
    const analysis::Web &found = nest_.structure().webs[*web];
    if (llvm::any_of(unit_.loops, [&](analysis::LoopId loop) {
          return nest_.structure().loops[loop].index() == ref->variable;
        }))
      return expr;
    if (!found.isRepeated) {
      isResolved_ &= found.isReplaceable;
      scopes_[ref->variable] = nest_.structure().loops[found.scope].path.size();
      return expr;
    }
    const analysis::Root writes = analysis::usesThat(true, nest_.skeleton().webs[*web]);
    const Node *writer = nullptr;
    forEachNode(nest_.structure().root, [&](const Node &node) {
      writer = node.stmt == writes.uses.front().access->stmt ? &node : writer;
    });
    const auto *assign = writer != nullptr ? writer->stmt->as<ir::Assign>() : nullptr;
    if (writes.uses.size() != 1 || assign == nullptr || !ir::alike(assign->target, expr)) {
      isResolved_ = false;
      return expr;
    }
    return ir::convert(resolved(assign->value, writer->webs), expr->type);
  }

  [[nodiscard]] bool varies(const ir::ExprPtr &expr, std::size_t level) const {
    return ir::mentions(expr, nest_.loop(tile_.unit, level).index()) ||
           llvm::any_of(scopes_, [&](const auto &scope) {
             return level < scope.second && ir::mentions(expr, scope.first);
           });
  }

  bool chooseLevels(std::size_t outermost) {
    std::vector<std::size_t> moving;
    for (const std::size_t level : llvm::reverse(llvm::seq(outermost, unit_.loops.size())))
      if (varies(tile_.target, level))
        moving.push_back(level);
      else
        tile_.depth = level;
    if (outermost + moving.size() + 1 != unit_.loops.size())
      return false;
    const std::vector<analysis::Reference> references = findReferences(nest_, unit_.loops.back());
    const auto isNear = [&](std::size_t level, bool writes) {
      return llvm::any_of(references, [&](const analysis::Reference &reference) {
        return reference.writes == writes && reference.motions[level] == Motion::Near;
      });
    };
    std::ranges::sort(moving, std::greater(),
                      [&](std::size_t level) { return std::pair(isNear(level, true), level); });
    tile_.row = moving.front();
    tile_.packsByRows = isNear(tile_.row, false);
    return llvm::any_of(llvm::drop_begin(moving), [&](std::size_t level) {
      tile_.column = level;
      tile_.rowOperands.clear();
      tile_.columnOperands.clear();
      accumulates_ = false;
      const auto isPacked = [&](const std::vector<ir::ExprPtr> &operands, std::size_t along) {
        return operands.size() <= MostOperands &&
               llvm::any_of(operands, [&](const ir::ExprPtr &operand) {
                 return varies(operand, along) && varies(operand, tile_.depth);
               });
      };
      return separate(tile_.value) && accumulates_ && isPacked(tile_.rowOperands, tile_.row) &&
             isPacked(tile_.columnOperands, tile_.column);
    });
  }

  /// Finds the operands in `expr`, and returns whether the rest can be done in registers.
  bool separate(const ir::ExprPtr &expr) {
    const ir::Type type = tile_.target->type;
    if (ir::alike(expr, tile_.target))
      return accumulates_ = true;
    if (expr->as<ir::IntLiteral>() != nullptr || expr->as<ir::RealLiteral>() != nullptr)
      return true;
    const bool inRows = varies(expr, tile_.row);
    if (!inRows || !varies(expr, tile_.column)) {
      std::vector<ir::ExprPtr> &operands = inRows ? tile_.rowOperands : tile_.columnOperands;
      if (llvm::none_of(operands, [&](const ir::ExprPtr &known) { return ir::alike(known, expr); }))
        operands.push_back(expr);
      return expr->type == type;
    }
    return (expr->type == type || expr->type.kind == ir::TypeKind::Logical) &&
           isVectorOperation(*expr) &&
           llvm::all_of(ir::operands(*expr),
                        [&](const ir::ExprPtr &part) { return separate(part); });
  }

  Nest &nest_;
  const analysis::Unit &unit_;
  RegisterTile tile_;
  /// For each scalar that is to be expanded, the levels that index it.
  std::map<const ir::Variable *, std::size_t> scopes_;
  bool isResolved_ = true;
  bool accumulates_ = false;
};

/// The axis on which the unit's position is the coordinate of `level`, but for a sign and a shift.
std::optional<std::size_t> axisOf(Nest &nest, UnitId id, std::size_t level, const Phase &phase) {
  for (const auto [number, axis] : llvm::enumerate(phase.axes))
    if (llvm::all_of(llvm::enumerate(nest.coordinates()), [&](const auto &coordinate) {
          return std::abs(analysis::factorOf(axis.positions.at(id), coordinate.value())) ==
                 (coordinate.index() == level ? 1 : 0);
        }))
      return number;
  return std::nullopt;
}

/// The packed columns should stay in the first cache, and the packed rows in the second.
void sizeAxes(const RegisterTile &tile, const Processor &target, Phase &phase) {
  const std::int64_t bytes = tile.target->type.bytes;
  const auto limit = [&](std::size_t level, std::int64_t grain, std::int64_t most) {
    TileAxis &axis = phase.axes[tile.axes[level]];
    axis.grain = std::max(axis.grain, grain);
    axis.most = std::max(std::min(axis.most, most) / axis.grain, std::int64_t{1}) * axis.grain;
    axis.least = std::min(LeastSide, axis.most);
    return axis.most;
  };
  const std::int64_t depth =
      limit(tile.depth, 8,
            target.firstCache / 3 / (tile.columns * std::ssize(tile.columnOperands) * bytes));
  limit(tile.row, std::int64_t{tile.vectors} * tile.lanes,
        target.secondCache / 2 / (depth * std::ssize(tile.rowOperands) * bytes));
  // Rows of tiles that wait for each other must be many.
  const TileAxis &columns = phase.axes[tile.axes[tile.column]];
  limit(tile.column, tile.columns, columns.isIndependent ? columns.most : depth);
  phase.axes[tile.axes[tile.depth]].least = depth;
}

} // namespace

std::optional<RegisterTile> findRegisterTile(Nest &nest, UnitId id, std::size_t outermost,
                                             const Processor &target) {
  return Finder(nest, id).run(outermost, target);
}

bool fitRegisterTile(Nest &nest, RegisterTile tile, const Processor &target, Phase &phase) {
  if (phase.axes.size() != nest.unit(tile.unit).loops.size())
    return false;
  for (std::size_t level = 0; level < phase.axes.size(); ++level) {
    const auto axis = axisOf(nest, tile.unit, level, phase);
    if (!axis)
      return false;
    tile.axes.push_back(*axis);
  }
  std::vector<analysis::Side> sides;
  sides.reserve(phase.axes.size());
  for (const TileAxis &axis : phase.axes)
    sides.push_back(
        {&axis.positions, Poly::of(axis.low), Poly::of(axis.high), axis.first, axis.last});
  const auto [isBlock, isOccupied] = findBlockTests(nest, tile.unit, tile.depth, sides);
  if (isBlock == 0)
    return false;
  tile.isBlock = isBlock;
  tile.isOccupied = isOccupied;
  for (TileAxis &axis : phase.axes)
    axis.splits |= nest.values().anyAtom(
        isBlock, [&](analysis::AtomId atom) { return atom == axis.low || atom == axis.high; });
  sizeAxes(tile, target, phase);
  phase.registerTiles.push_back(std::move(tile));
  return true;
}

} // namespace quern::plan
