// Decides whether some consecutive statements run as one graph of macrotasks.
#pragma once

#include "plan/sequences.h"
#include "plan/tasks/atlas.h"
#include "plan/tasks/search.h"

namespace quern::plan {

/// With neither, something in the statements is in the way.
struct GraphStudy {
  std::optional<LoopPlan> plan;
  /// The shorter runs in which there is something to overlap.
  std::optional<std::vector<llvm::ArrayRef<Code>>> parts;
};

GraphStudy studyGraph(llvm::ArrayRef<Code> statements, const TaskLevel &level, double minWork,
                      Atlas &atlas, analysis::Analysis &analysis);

bool canBeTask(Code statement, const TaskLevel &level, Atlas &atlas, analysis::Analysis &analysis);

/// Whether control enters it only at the top, and leaves it only at the bottom.
bool isSelfContained(Code statement, const ir::Procedure &host);

/// Makes the statements of each chain one. Leaves out those of a chain that goes on past either
/// end.
Statements joinChains(const Statements &statements, const Atlas &atlas);

} // namespace quern::plan
