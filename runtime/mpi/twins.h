// Finds the bytes that a follower changes in memory that it must hand back. Several ranks may
// change one word, or store the same value in it.
#pragma once

#include "space.h"

namespace quern::runtime::mpi {

/// The changes are the ranges' bytes, and then a bit for each that says whether it has changed.
int64_t bytesOfChanges(const Ranges &twins);

/// Before the loop, and after it.
void copyTwins(const Ranges &twins, const Space &mirror, char *changes);
void findChanges(const Ranges &twins, const Space &mirror, char *changes);

/// On the leader. It leaves alone the bytes that have not changed, which may be read-only.
void applyChanges(const Ranges &twins, const char *changes);

} // namespace quern::runtime::mpi
