// The code that a translation adds, apart from the user's.
#pragma once

#include "compiler/compiler.h"

namespace quern::compiler {

/// The lines that are not in the source's text, without line markers.
std::string addedLines(const Translation &translation, const ir::Source &source);

} // namespace quern::compiler
