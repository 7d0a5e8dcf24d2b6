// Finds the structure of a nest in its trace.
#pragma once

#include "analysis/nests/memory.h"
#include "analysis/nests/structure.h"

namespace quern::analysis {

/// A Structure, and where its parts are in the trace.
struct Skeleton {
  Structure structure;
  std::vector<const Step *> loops;
  /// For each unit, the runs of statements in it.
  std::vector<std::vector<const Step *>> steps;
  /// For each web, its uses.
  std::vector<Root> webs;
};

/// The trace must have sites. Gives nothing if not even the outermost loop can be cut.
/// With `setsApart`, units stand apart even if that loop has many iterations.
std::optional<Skeleton> findSkeleton(const Memory &memory, const LoopContext &context,
                                     bool setsApart);

} // namespace quern::analysis
