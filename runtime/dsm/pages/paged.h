// A memory that messages keep coherent, page by page: home-based release consistency with multiple
// writers. Each rank is a node.
#pragma once

#include "../memory/memory.h"
#include "tally.h"

namespace quern::runtime::dsm {

/// `file` backs the space, and is this rank's alone.
Memory *makePagedMemory(int file, Tally &tally);

} // namespace quern::runtime::dsm
