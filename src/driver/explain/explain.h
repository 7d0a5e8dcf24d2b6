// `quern explain`.
#pragma once

#include "driver/support/system.h"
#include "plan/options.h"

namespace quern::driver {

void explain(const Words &words, plan::Options options);

} // namespace quern::driver
