// Which parallel loops may run on all ranks. Where each run goes, the runtime decides.
#pragma once

#include "plan/plan.h"

namespace quern::plan {

/// A loop over a boundary does little, but touches a page in each iteration. On the leader it would
/// fetch the whole array, so it needs this many times less work to run where its data lies.
inline constexpr double StridingDiscount = 40;

/// Outlines a loop that has facts for other ranks, and sets `spreadWork`. If it cannot, it returns
/// false, and the footprint says why.
bool planDistribution(LoopPlan &plan, const analysis::CallGraph &graph);

/// Lets ranks divide two axes of a pipeline, and adds its footprint to the nest's facts. A parallel
/// nest that has no `tiling` gets one, if ranks can divide it into blocks.
void divideNest(analysis::Nest &nest, std::vector<analysis::Root> &roots, LoopPlan &version,
                std::optional<Tiling> &tiling);

/// Outlines a loop's tiled versions for other ranks. If the loop itself is distributed, one stays
/// only if it is too, or if its register tiles gain more than ranks would.
void distributeTiles(LoopPlan &plan, const analysis::CallGraph &graph);

/// Whether some of its regions lie behind an array of pointers.
bool hasRows(const analysis::Footprint &footprint);

/// For a tiled version of a sequential loop that may have distributed loops inside it.
bool isBetterThanInnerLoops(const LoopPlan &version);

/// Whether a distributed loop divides an array along another dimension than the user asks for.
bool defiesHint(const LoopPlan &plan, const analysis::Analysis &analysis);

} // namespace quern::plan
