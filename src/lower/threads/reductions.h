// The code that gathers one result out of what the chunks computed.
#pragma once

#include "lower/threads/chunk.h"

namespace quern::lower {

/// For the roles Reduction, with its companions, and LastAssigned.
void addMerged(const analysis::Sharing &sharing, Chunk &chunk);

/// For the role Ordered.
void addOrdered(const analysis::Sharing &sharing, Chunk &chunk);

} // namespace quern::lower
