// `quern check`: runs a program sequentially and in parallel, and accounts for any difference.
#pragma once

#include "driver/support/system.h"
#include "plan/options.h"

namespace quern::driver {

/// Returns the exit status.
int checkProgram(const Words &words, plan::Options options);

} // namespace quern::driver
