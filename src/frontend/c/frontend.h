// Reads preprocessed C with Clang, and translates it to IR.
#pragma once

#include "frontend/unreadable.h"
#include "ir/program.h"

namespace quern::frontend {

/// Adds the functions of the C `sources` to `program`, and resolves calls between them. A file that
/// cannot be read adds nothing, and is returned. `sources` must outlive `program`.
std::vector<Unreadable> readC(const std::vector<ir::Source> &sources, ir::Program &program);

} // namespace quern::frontend
