// The intrinsic modules that come with Flang, with gfortran's kinds in those for OpenMP.
#pragma once

#include <string>

namespace quern::frontend {

/// Makes `folder`, with a file for each module whose name ends in `suffix`.
void provideIntrinsicModules(const std::string &folder, const std::string &suffix);

} // namespace quern::frontend
