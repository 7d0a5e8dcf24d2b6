// Translates the declarations of one file.
#pragma once

#include "frontend/c/linker.h"
#include "frontend/c/parsed_file.h"

namespace quern::frontend::c {

/// Returns why nothing was translated, or an empty string.
std::string translateFile(const ParsedFile &file, const ir::Source &source, Linker &linker);

} // namespace quern::frontend::c
