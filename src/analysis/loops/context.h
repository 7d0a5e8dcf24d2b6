// What the parts of the study of one loop share.
#pragma once

#include "analysis/hints.h"
#include "analysis/loops/facts.h"
#include "analysis/procedures/program_regions.h"
#include "analysis/regions/roots.h"

namespace quern::analysis {

struct LoopContext {
  const CallGraph &graph;
  Liveness &liveness;
  ProgramRegions &regions;
  const ir::Procedure &host;
  Stretch stretch;
  Names &names;
  Domains &domains;
  LoopFacts &facts;
  /// Floating-point numbers of at least this many bytes may be summed in any grouping.
  std::int64_t regroupedBytes;
  /// Says nothing unless the iterations themselves are under study.
  LoopHint hint;

  /// Adds a test, unless it is sure to pass or is there already.
  void require(Test test) const;
  /// A name for the start of a root that code outside the callees can use, or null.
  [[nodiscard]] const ir::Variable *nameOf(const Root &root) const;
  /// In a trace that has sites, whether each call or iteration has its own.
  [[nodiscard]] bool isLocal(const Root &root) const;
  /// Where the start of a root may lie.
  [[nodiscard]] Targets targets(const Root &root) const;
  [[nodiscard]] bool mayShareBlock(const Root &a, const Root &b) const;
  /// Bounds on the bytes that a root covers, from its subscripts and the size of its block. Shapes
  /// the root if need be.
  [[nodiscard]] Interval hull(Root &root) const;
};

inline ir::Location locationOf(const Use &use) { return use.access->stmt->location; }

} // namespace quern::analysis
