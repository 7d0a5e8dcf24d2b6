// Reads Fortran with Flang's parser and semantic analysis, and translates it to IR.
#pragma once

#include "frontend/unreadable.h"
#include "ir/program.h"

#include <functional>

namespace quern::frontend {

/// The least size of a real number whose sums may be regrouped in a file. Null allows none.
using Regrouping = std::function<std::int64_t(const ir::Source &)>;

/// Adds the procedures of the Fortran `sources` to `program`, in any order of modules, and resolves
/// calls between them. A file that cannot be read adds nothing, and is returned. A procedure whose
/// symbol is defined twice is the target of no call, and escapes. `sources` must outlive `program`.
std::vector<Unreadable> readFortran(const std::vector<ir::Source> &sources, ir::Program &program,
                                    Regrouping regrouping = {});

} // namespace quern::frontend
