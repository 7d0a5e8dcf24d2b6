// Lets ranks divide a nest whose result depends on where its tiles are cut, or whose tiles have
// partial results. Each rank gets whole tiles of the grid that one process would have used.
#pragma once

#include "../threads/grid.h"
#include "launch.h"

namespace quern::runtime::mpi {

/// Whether ranks can divide the nest. If its tiles must stay as they are, it gets FixedCuts, and
/// each axis gets their side as its grain.
bool fixTiles(Launch &launch);

/// Keeps the phase to the points of `block`.
void restrict(Phase &phase, const Block &block, std::array<int64_t, 2> origin);

/// The partial results of one tile, or 0.
int64_t slotBytes(const Launch &launch);
/// For fixed tiles, the places in the whole grid of those in `block`. They come, and compare, in
/// the order in which they are merged.
std::vector<Coordinates> tilesIn(const Launch &launch, const Block &block);

/// As quern_tile_, but leaves the partial results of each tile in `slots`.
bool runKeepingSlots(Body body, const std::vector<Phase> &phases, int64_t flags,
                     const std::vector<Argument> &arguments, char *slots);
void mergeSlot(const Launch &launch, char *slot);

} // namespace quern::runtime::mpi
