// Running the compiler proper in a child process, with a very large stack and limits on its time
// and memory.
#pragma once

#include "driver/support/system.h"

#include <functional>

namespace quern::driver {

/// If the work crashes or passes a limit in an ir::Part, it runs again without that part, with a
/// warning. Whatever else goes wrong in there is a Failure here.
Words runIsolated(const std::function<Words()> &work);

} // namespace quern::driver
