// Testing the user's `independent` hints on one run. See runtime/check/watch.cpp.
#pragma once

#include "driver/check/builds.h"
#include "driver/check/runs.h"

namespace quern::driver {

/// Prints what becomes of each hint that the plan rests on. Returns whether none proved false.
bool testAssertions(const Builds &builds, const plan::Options &options, const Runner &runner);

} // namespace quern::driver
