// Writes the code of one tile: the user's own loops, cut down to the tile's sides.
//
//   do t = max(1, t_low), min(steps, t_high)
//     do i = max(2, i_low - 2*t), min(n - 1, i_high - 2*t)
//       b(i) = a(i - 1) + a(i + 1)
#pragma once

#include "lower/tiles/writer.h"

namespace quern::lower {

/// `lower` and `upper` are the bounds of the outermost loop. The writer must know the atoms of the
/// phase's axes.
ir::Block writeSkeleton(const plan::Phase &phase, const ir::ExprPtr &lower,
                        const ir::ExprPtr &upper, NestWriter &writer);

} // namespace quern::lower
