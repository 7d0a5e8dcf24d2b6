// The `profile` command.
#pragma once

#include "driver/support/system.h"

namespace quern::driver {

/// Takes `[--timeline=FILE] PROGRAM [-- ARGS]`, and returns the program's exit status.
int profileProgram(const Words &words);

} // namespace quern::driver
