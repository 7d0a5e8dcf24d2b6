// Tiles a parallel nest along two of its loops, so that ranks can have blocks instead of slices.
#pragma once

#include "plan/nests/tiling.h"

namespace quern::plan {

std::optional<Tiling> tileInBlocks(analysis::Nest &nest);

} // namespace quern::plan
