// Turns a pipeline into stages, and messages between them.
//
//   rank 0   [0][1][2][3]          Each rank has a slice along one coordinate, and goes through it
//   rank 1      [0][1][2][3]       in stages along the other. The result is as if the ranks ran one
//   rank 2         [0][1][2][3]    after another, so a stage waits only for what earlier ones
//   write.
//
// Each byte is sent after the last stage of its writer that may write it. So regions that are
// larger than the truth only make a stage wait longer.
#pragma once

#include "placement.h"

namespace quern::runtime::mpi {

/// Completes a placement that has its chunks and its sequence.
void fillPipeline(Placement &placement, int streamed, const Demand &demand, Leader &leader);

} // namespace quern::runtime::mpi
