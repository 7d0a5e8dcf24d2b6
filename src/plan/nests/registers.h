// Finds the updates that can keep a block of their target in registers.
//
//   do j; do k; t = alpha * b(k, j); do i       Rows are i, columns j, and the depth is k.
//     c(i, j) = c(i, j) + t * a(i, k)           a(i, k) and alpha * b(k, j) are packed.
//
// Any arithmetic will do. Each element of the target gets its terms in their original order.
#pragma once

#include "plan/nests/processor.h"
#include "plan/nests/tiling.h"

namespace quern::plan {

/// From the statement's form alone, with its private scalars taken to be expanded. It looks at the
/// loops from level `outermost` in. The axes and the tests are left to fitRegisterTile.
std::optional<RegisterTile> findRegisterTile(analysis::Nest &nest, UnitId id, std::size_t outermost,
                                             const Processor &target);

/// Returns whether the phase's axes follow the unit's loops, and some tiles are blocks of it. If
/// so, it adds the register tile to the phase, and sizes the axes for it.
bool fitRegisterTile(analysis::Nest &nest, RegisterTile tile, const Processor &target,
                     Phase &phase);

} // namespace quern::plan
