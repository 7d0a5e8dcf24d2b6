// Compiling translations to objects.
#pragma once

#include "compiler/compiler.h"
#include "driver/sources/snapshot.h"
#include "driver/support/cache.h"

namespace quern::driver {

/// The objects that take the place of each source's own, by its position. A translation that does
/// not compile gets a warning and no entry.
std::map<std::size_t, std::vector<fs::path>>
recompile(const std::vector<compiler::Translation> &translations,
          const std::vector<Snapshot> &snapshots, const Words &flags, const Cache &cache);

/// The command that compiles one source of a command that also links.
Words compileStepOf(const Command &command, const InputFile &source, const fs::path &object);

} // namespace quern::driver
