// The body that the runtime hands tiles to, and the table from which it cuts them.
#pragma once

#include "lower/tiles/writer.h"

namespace quern::lower {

/// Runs a tile of any phase, or declines it so that it is halved.
ir::Block writeTile(Chunk &chunk);

/// The members of a runtime::Phase for each phase, as expressions of the launcher's.
std::vector<ir::ExprPtr> describePhases(const plan::Tiling &tiling, Launcher &launcher);

} // namespace quern::lower
