// The kernel takes no fault on a protected page: the system call would fail.
#pragma once

#include "../memory/space.h"

namespace quern::runtime::dsm {

/// Takes the faults that writing `range` would, as far as it is shared memory. For a few pages
/// only.
void openForKernel(Range range);

} // namespace quern::runtime::dsm
