// What the common BLAS and LAPACK routines read and write, said in Fortran.
#pragma once

#include "ir/program.h"

namespace quern::compiler {

/// A source that stands in for those routines that the program refers to but holds no source for.
/// Absent if there are none.
std::optional<ir::Source> libraryModels(const std::vector<ir::Source> &sources);

} // namespace quern::compiler
