// Builds of a linked program other than the user's own.
#pragma once

#include "driver/launch/launcher.h"
#include "driver/link/whole_program.h"

namespace quern::driver {

class Builds {
public:
  /// Links the plain program again. Fails if it is no longer what `file` was made from.
  explicit Builds(const fs::path &file);

  const WholeProgram &program() const { return whole; }
  const fs::path &plain() const { return plainFile; }

  struct Build {
    fs::path file;
    /// All that the plan has, whatever the variant keeps.
    std::vector<compiler::Change> changes;
  };
  Build link(const plan::Options &options, const Experiment &experiment = {}) const;

private:
  WholeProgram whole;
  /// Where the command runs.
  fs::path folder;
  Command command;
  fs::path plainFile;
  LinkInputs inputs;
};

/// Builds FILES through Quern in a private folder, and returns the program.
fs::path buildFiles(const Command &command, const plan::Options &options);

} // namespace quern::driver
