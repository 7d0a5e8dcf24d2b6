// What a program needs in order to run on a memory that its ranks share.
#pragma once

#include "driver/link/ranks.h"
#include "driver/link/whole_program.h"

namespace quern::driver {

/// For a program that has been linked without Quern. If something in it works in one process only,
/// it warns, turns the target to threads, and returns what keeps the other ranks idle.
Additions sharedMemoryRuntime(const fs::path &program, plan::Options &options);

/// Adds each source that has no translation as it is, since all need the runtime's `compileFlags`.
void addUntranslated(const LinkedProgram &program,
                     std::vector<compiler::Translation> &translations);

/// The flags that let the program run between hosts, if all its atomic operations and flushes now
/// reach the runtime. Otherwise it warns. `recompiled` is by position among its snapshots.
Words pageLinkFlags(const LinkInputs &inputs, const LinkedProgram &program,
                    const std::map<std::size_t, std::vector<fs::path>> &recompiled);

} // namespace quern::driver
