// What a follower knows of the leader's heap.
#pragma once

#include "space.h"

namespace quern::runtime::mpi {

/// A launcher inside a distributed loop may ask for the size of a block, to bound an array. In the
/// mirror, it is told where the outer loop's regions end, which bounds it too.
void boundMirroredBlocks(const Space &mirror, const Ranges &hulls);

} // namespace quern::runtime::mpi
