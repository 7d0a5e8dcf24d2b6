// The steps from a nest's partitions to phases that the ways of restructuring it have in common.
#pragma once

#include "plan/nests/processor.h"
#include "plan/nests/tiling.h"

namespace quern::plan {

using Units = std::vector<UnitId>;

/// The least side along which memory is walked in order, where there is no other axis to cut.
inline constexpr std::int64_t ShortRun = 64;

class PhaseMaker {
public:
  /// With `isForced`, whatever is legal pays.
  PhaseMaker(analysis::Nest &nest, bool isForced, bool localizes);

  [[nodiscard]] Units heaviestFirst(llvm::ArrayRef<UnitId> units) const;
  [[nodiscard]] double shareOf(llvm::ArrayRef<UnitId> units) const;
  [[nodiscard]] Tiling makeTiling(std::vector<Phase> phases) const;
  void require(const Poly &value, std::int64_t least, Tiling &tiling) const;
  /// The deepest level whose coordinate the position of the unit has.
  [[nodiscard]] std::size_t levelOf(const analysis::Positions &positions, UnitId id) const;
  /// Positions that rise with the iterations of the outermost loop.
  [[nodiscard]] analysis::Positions stepsOf(const Units &units) const;
  /// Gives nothing if the positions have no bounds. `stream` is an axis that it may drift along.
  std::optional<TileAxis> makeAxis(const analysis::Partition &partition, UnitId lead,
                                   const TileAxis *stream);
  /// Whether cutting the axis shortens the runs in which the unit walks memory.
  bool cutsRuns(const TileAxis &axis, UnitId id);
  /// A tile must hold whole strips.
  void addInterchanges(Phase &phase);
  analysis::Band bandOf(const Units &units, const std::set<WebId> &expanded);
  Phase makePipeline(const Units &units, const std::set<WebId> &expanded);
  /// Whether an iteration of the outermost loop works on what the one before has just used.
  bool reusesData(UnitId id);
  /// The part of the work that no loop inside the outermost can run in parallel.
  double serialShare();
  /// Such a loop gains more from that than from anything that is done around it.
  bool hasInnerRegisterTile(UnitId id);
  /// A phase that gets what threads it can from the outermost independent axis, or a pipeline.
  Phase makePlainPhase(const Units &units, const std::set<WebId> &expanded);
  /// Neighbours run as one phase where that loses no threads.
  void addPlainPhase(const Units &units, const std::set<WebId> &expanded,
                     std::vector<Phase> &phases);
  /// Returns false if the loops of some scope have no bounds.
  bool addExpansions(const std::set<WebId> &expanded, Tiling &tiling);
  [[nodiscard]] bool isExpandable(WebId id) const;

  analysis::Nest &nest;
  analysis::Values &values;
  const analysis::Structure &structure;
  const analysis::LoopFacts &facts;
  const ir::Source &source;
  Processor target;
  bool isForced;
  bool localizes;
  /// The first leads.
  Units all;
};

} // namespace quern::plan
