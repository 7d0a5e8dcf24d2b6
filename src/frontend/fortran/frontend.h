// Reads Fortran with Flang's parser and semantic analysis, and translates it to IR.
#pragma once

#include "ir/program.h"

namespace quern::frontend {

struct Unreadable {
  const ir::Source *source = nullptr;
  /// One line, with the place if there is one.
  std::string cause;
};

/// Adds the procedures of `sources` to `program`, in any order of modules, and resolves calls
/// between them. A file that cannot be read adds nothing, and is returned. A procedure whose symbol
/// is defined twice is the target of no call, and escapes. `sources` must outlive `program`.
std::vector<Unreadable> readFortran(const std::vector<ir::Source> &sources, ir::Program &program);

} // namespace quern::frontend
