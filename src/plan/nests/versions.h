// Studies the nest that a loop heads, and adds its restructured versions to the loop's plan.
#pragma once

#include "plan/plan.h"

namespace quern::plan {

struct Versions {
  std::optional<LoopPlan> version;
  /// See Restructuring.
  std::optional<Tiling> ofChunks;
  bool isPipeline = false;
  bool linesUp = false;
  /// What `ofChunks` needs.
  std::vector<analysis::Test> tests;
  analysis::Pointees pointees;
};

/// Completes `version`, which is Tiled, from one study of its nest.
Versions planVersion(LoopPlan version, const analysis::NestTerms &nestTerms,
                     analysis::Analysis &analysis, const analysis::Terms &terms);

/// The plan must have been judged. With `isCovered`, the loop runs inside a parallel one, and only
/// what is legal is noted.
void addVersions(LoopPlan &plan, bool isCovered, analysis::Analysis &analysis,
                 const analysis::Terms &terms);

/// For a sequential loop around parallel ones.
void addLockstep(LoopPlan &plan, analysis::Analysis &analysis, const analysis::Terms &terms);

} // namespace quern::plan
