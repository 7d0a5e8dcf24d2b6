// How a nest is restructured: phases that run one after another, each cut into tiles.
#pragma once

#include "analysis/nests/accesses.h"
#include "analysis/nests/contraction.h"
#include "analysis/nests/sample.h"
#include "analysis/nests/stages.h"

namespace quern::plan {

using analysis::Poly;
using analysis::UnitId;
using analysis::WebId;

/// One partition, and how to cut it. The numbers are those of runtime::Axis.
struct TileAxis {
  analysis::Positions positions;
  /// The index of the loop that it is named after.
  const ir::Variable *index = nullptr;
  bool isIndependent = false;
  bool splits = false;
  bool isContiguous = false;
  /// For ranks, runtime::Divided or DividedToo.
  std::int64_t division = 0;
  Poly first;
  Poly last;
  std::int64_t skew = 0;
  std::int64_t grain = 1;
  std::int64_t least = 1;
  std::int64_t most = std::int64_t{1} << 40;
  /// If not 0, a tile is itself run in slices of this width.
  std::int64_t run = 0;
  /// Atoms for the bounds of one tile.
  analysis::AtomId low = 0;
  analysis::AtomId high = 0;
};

/// An update that keeps a block of its target in vector registers while it runs along one loop.
struct RegisterTile {
  UnitId unit = 0;
  /// Levels: the block's rows lie along vectors, and its target stays put along `depth`.
  std::size_t row = 0;
  std::size_t column = 0;
  std::size_t depth = 0;
  /// The assignment, with the values of repeated scalars in place of their names.
  ir::ExprPtr target;
  ir::ExprPtr value;
  /// The parts of `value` that are packed: those that are the same in each column, or in each row.
  std::vector<ir::ExprPtr> rowOperands;
  std::vector<ir::ExprPtr> columnOperands;
  /// The row operands lie in memory as their vectors do.
  bool packsByRows = false;
  /// The block is `vectors * lanes` rows by `columns`.
  int lanes = 0;
  int vectors = 0;
  int columns = 0;
  /// The axis of each level.
  std::vector<std::size_t> axes;
  /// See analysis::BlockTests.
  Poly isBlock;
  Poly isOccupied;
};

/// A loop that runs in strips, with the iterations of a strip inside some of the loops in its body.
struct Interchange {
  analysis::LoopId loop = 0;
  /// The loops and branches that its iterations move into.
  std::set<const ir::Stmt *> entered;
  /// A strip is this long. Unless it `isUnrolled`, the last may be shorter.
  std::int64_t width = 0;
  bool isUnrolled = false;
  /// The scalars of which each iteration of a strip needs its own.
  std::set<WebId> widened;
};

/// A shorter rest of a loop runs in the original order.
inline constexpr std::int64_t ShortestStrip = 8;

/// See runtime::Phase.
struct Seams {
  std::int64_t seam = 0;
  std::int64_t ends = 0;
  std::int64_t halo = 0;
  std::int64_t sampled = 0;
};

struct Phase {
  std::set<UnitId> units;
  /// With none, the phase is sequential.
  std::vector<TileAxis> axes;
  /// A thread runs along the first axis, and the next thread follows it.
  bool streams = false;
  /// Its part of the nest's work, from 0 to 1.
  double share = 1;
  /// What it uses at one point of the axis that it streams along, if it is to be kept in the cache.
  Poly bytes;
  /// If it is a chain.
  std::optional<Seams> seams;
  runtime::PhaseRole role = runtime::PhaseRole::Plain;
  /// If it judges a sample.
  analysis::Premises premises;
  /// If it runs in lockstep. Its one axis is then the outermost loop.
  std::optional<analysis::Stages> stages;
  std::vector<RegisterTile> registerTiles;
  std::vector<Interchange> interchanges;
  /// These are too short for the processor to see where they lead, and are fetched ahead.
  std::vector<analysis::Walk> walks;
  /// The innermost loops that the host compiler is told are free of dependences.
  std::set<analysis::LoopId> vectorLoops;
};

/// A private scalar that becomes an array, with an element for each iteration of its scope.
struct Expansion {
  WebId web = 0;
  /// For each level, the least index and how many there are. None if the scope runs once.
  std::vector<std::pair<Poly, Poly>> ranges;
};

struct Tiling {
  analysis::Structure structure;
  /// As in analysis::Nest.
  std::vector<analysis::AtomId> coordinates;
  std::vector<Phase> phases;
  std::vector<Expansion> expansions;
  /// The bytes of cache that a thread's tiles may fill.
  std::int64_t room = 0;
  /// It needs this many times the work of a parallel loop to pay.
  double workFactor = 1;
  /// Logical values that say whether it pays.
  std::vector<Poly> conditions;
  /// Those of the phase that is a chain.
  std::vector<analysis::Fold> folds;
  std::vector<analysis::Window> windows;

  [[nodiscard]] bool isLockstep() const { return phases.front().stages.has_value(); }
  [[nodiscard]] bool isChain() const {
    return std::ranges::any_of(phases, [](const Phase &phase) { return phase.seams.has_value(); });
  }
};

} // namespace quern::plan
