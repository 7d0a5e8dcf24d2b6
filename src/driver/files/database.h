// Sources and their flags from a compile_commands.json.
#pragma once

#include "driver/host/command.h"

namespace quern::driver {

/// With `chosen` files, only those. A file that is compiled twice counts the first time.
std::vector<InputFile> readDatabase(const fs::path &file, const std::vector<InputFile> &chosen);

} // namespace quern::driver
