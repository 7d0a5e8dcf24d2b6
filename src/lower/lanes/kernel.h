// The procedure that runs groups of iterations, each as the lanes of vectors.
#pragma once

#include "lower/threads/copier.h"
#include "plan/lanes/lanes.h"

namespace quern::lower {

struct Kernel {
  /// It takes the first value of the index, the number of vectors, `buffers` and `shared`.
  const ir::Procedure *procedure = nullptr;
  /// The form's arrays for which it needs memory: a row of lanes for each element, from number 0.
  std::vector<const ir::Variable *> buffers;
  /// Variables of the user's.
  std::vector<const ir::Variable *> shared;
};

/// `job` is that of the parallel loop.
Kernel writeKernel(plan::Lanes &lanes, const Job &job, Copier &copier);

} // namespace quern::lower
