// `quern translate`: a folder of parallel source that builds without Quern.
#pragma once

#include "driver/host/command.h"
#include "plan/options.h"

namespace quern::driver {

/// Writes to the folder that the command names as its output. The sources and the files that they
/// include keep their places relative to each other.
void translateFiles(const Command &command, const plan::Options &options);

} // namespace quern::driver
