// One run of a host compiler through Quern. The user's command decides the messages and the exit
// status. Whatever fails after it costs only a warning, and leaves the plain object or program.
#pragma once

#include "compiler/compiler.h"
#include "driver/host/command.h"
#include "driver/link/link_inputs.h"

namespace quern::driver {

/// Returns the exit status.
int launchCompiler(const Command &command, const plan::Options &options);

/// What the user's own build does not get.
struct Experiment {
  compiler::Variant variant;
  /// If there are any, every source is compiled again with them.
  Words compileFlags;
  Words linkFlags;
};

/// Replaces the plain program that `link` has made from `inputs`, or fails. The cache does not hear
/// of the result. Returns all the changes of the plan.
std::vector<compiler::Change> linkExperiment(const Command &link, const LinkInputs &inputs,
                                             plan::Options options, const Experiment &experiment,
                                             const fs::path &file);

} // namespace quern::driver
