// A linked program as Quern sees it: the sources that it has snapshots of, and the outside.
#pragma once

#include "compiler/compiler.h"
#include "driver/link/link_inputs.h"
#include "driver/sources/snapshot.h"
#include "driver/support/cache.h"

namespace quern::driver {

struct WholeProgram {
  std::vector<Snapshot> snapshots;
  ir::Outside outside;
  plan::Options options;

  compiler::Input input() const;
};

struct LinkedProgram : WholeProgram {
  /// The object of each snapshot. It is null for a source that is there only for its modules: the
  /// linker has no use for an archive member that declares just constants and types.
  std::vector<const LinkInput *> objects;
};

/// Puts the snapshot in the cache, where its key and its module files lead to it. Returns the key.
/// `defined` are the symbols that its object defines.
std::string rememberSource(const Snapshot &snapshot, const std::set<std::string> &defined,
                           const Cache &cache);

bool hasMarkedObject(const LinkInputs &inputs);

LinkedProgram gatherProgram(const Command &link, const LinkInputs &inputs, const Cache &cache);

/// Notes in the cache what the file was linked from. The file itself holds no trace of that.
void rememberProgram(const fs::path &file, const WholeProgram &program, const Cache &cache);

WholeProgram recallProgram(const fs::path &file, const Cache &cache);

} // namespace quern::driver
