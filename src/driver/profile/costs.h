// Adds up a recording by source line.
#pragma once

#include "driver/profile/places.h"
#include "driver/profile/recording.h"

namespace quern::driver {

/// Leaves the name of the program empty.
report::Profile addUp(const Recording &recording, Places &places);

} // namespace quern::driver
