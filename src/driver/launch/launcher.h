// One run of a host compiler through Quern. The user's command decides the messages and the exit
// status. Whatever fails after it costs only a warning, and leaves the plain object or program.
#pragma once

#include "driver/host/command.h"
#include "plan/options.h"

namespace quern::driver {

/// Returns the exit status.
int launchCompiler(const Command &command, const plan::Options &options);

} // namespace quern::driver
