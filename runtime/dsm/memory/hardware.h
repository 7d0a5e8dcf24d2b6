// The memory of ranks that all map the same file, or of a rank that works alone.
#pragma once

#include "memory.h"

namespace quern::runtime::dsm {

Memory *makeHardwareMemory();

} // namespace quern::runtime::dsm
