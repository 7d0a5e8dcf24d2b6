// Linking again, with translated objects in the places of the originals.
#pragma once

#include "driver/host/command.h"
#include "driver/link/link_inputs.h"
#include "driver/link/ranks.h"

namespace quern::driver {

struct Replacement {
  const LinkInput *original;
  std::vector<fs::path> objects;
};

/// The arguments that reach the linker through `-Wl,` and `-Xlinker`.
Words linkerArguments(const Words &flags);

/// Replaces the program that the command has linked, or fails and leaves it as it is. A member is
/// replaced in a private copy of its archive, so the linker still chooses members as it did.
void relink(const Command &link, const LinkInputs &inputs,
            const std::vector<Replacement> &replacements, const Additions &runtime,
            const fs::path &program);

} // namespace quern::driver
