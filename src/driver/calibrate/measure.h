// Times the runtime and the memory of this machine.
#pragma once

#include "driver/calibrate/calibration.h"

namespace quern::driver {

/// It starts the team, so a process can call it once. Each figure has a fixed share of the time.
Calibration measureMachine();

} // namespace quern::driver
