// A linked program as Quern sees it: the sources that it has snapshots of, and the outside.
#pragma once

#include "compiler/compiler.h"
#include "driver/cache.h"
#include "driver/link_inputs.h"
#include "driver/snapshot.h"

namespace quern::driver {

struct WholeProgram {
  std::vector<Snapshot> snapshots;
  ir::Outside outside;
  plan::Options options;

  compiler::Input input() const;
};

struct LinkedProgram : WholeProgram {
  /// The object of each snapshot.
  std::vector<const LinkInput *> objects;
};

bool hasMarkedObject(const LinkInputs &inputs);

LinkedProgram gatherProgram(const Command &link, const LinkInputs &inputs, const Cache &cache);

/// Notes in the cache what the file was linked from. The file itself holds no trace of that.
void rememberProgram(const fs::path &file, const WholeProgram &program, const Cache &cache);

WholeProgram recallProgram(const fs::path &file, const Cache &cache);

} // namespace quern::driver
