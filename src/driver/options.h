// Quern's own options, from QUERN_FLAGS and the command line.
#pragma once

#include "driver/support/system.h"
#include "plan/options.h"

namespace quern::driver {

/// Takes the word if it is one of the options that bear on the plan. Fails on a bad value.
bool parseOption(const std::string &word, plan::Options &options);

/// Applies the words in order. Fails unless each is such an option.
plan::Options parseOptions(const Words &words, plan::Options options = {});

plan::Options optionsFromEnvironment();

/// The words that parse to these options.
Words spell(const plan::Options &options);

} // namespace quern::driver
