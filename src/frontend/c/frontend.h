// Reads preprocessed C with Clang, and translates it to IR.
#pragma once

#include "frontend/unreadable.h"
#include "ir/program.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace quern::frontend {

/// Adds the functions of the C `sources` to `program`, and resolves calls between them. A file that
/// cannot be read adds nothing, and is returned. `sources` must outlive `program`.
///
/// `link` may give more calls their targets. After it, those whose order C leaves open lose theirs
/// if the order matters.
std::vector<Unreadable> readC(const std::vector<ir::Source> &sources, ir::Program &program,
                              llvm::function_ref<void(const std::vector<Unreadable> &)> link = {});

} // namespace quern::frontend
