// Ties the hints in the sources to the loops and arrays that they speak of.
#pragma once

#include "analysis/hints.h"

namespace quern::compiler {

/// Adds a warning for each hint that is misspelt or misplaced.
analysis::Hints readHints(const std::vector<ir::Source> &sources, ir::Program &program,
                          std::vector<std::string> &warnings);

} // namespace quern::compiler
