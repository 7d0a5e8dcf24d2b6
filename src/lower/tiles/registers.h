// Writes the code for a tile that is one plain block of an update.
//
//   pack the row operands, in panels as tall as the registers' block
//   for each few columns
//     pack the column operands
//     for each panel: gather the target, run along the depth in registers, scatter the target
//
// A panel at an edge repeats its last row or column, and so does no arithmetic that the user's
// loops would not.
#pragma once

#include "lower/tiles/writer.h"

namespace quern::lower {

ir::Block writeBlock(const plan::RegisterTile &tile, const plan::Phase &phase, NestWriter &writer);

} // namespace quern::lower
