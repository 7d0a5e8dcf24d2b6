// `quern calibrate`.
#pragma once

#include "driver/support/system.h"

namespace quern::driver {

/// Measures this machine, stores the figures and prints them.
void calibrateMachine(const Words &arguments);

} // namespace quern::driver
