// Running a whole build with the compilers on PATH wrapped.
#pragma once

#include "driver/support/system.h"
#include "plan/options.h"

namespace quern::driver {

/// Returns the build's exit status.
int runBuild(const Words &command, const plan::Options &options);

enum class Step : char { Compile = 'c', Link = 'l', Analysis = 'a' };

/// Tells the enclosing build, if there is one, what has passed through Quern.
void noteStep(Step step);

} // namespace quern::driver
