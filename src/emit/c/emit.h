// Prints IR as C.
#pragma once

#include "ir/edits.h"

namespace quern::emit {

/// The text of `source` with the preludes inserted and the new procedures, as static functions, at
/// its end. All else stays byte for byte, and keeps its file name and line number.
std::string rewriteC(const ir::Source &source, const ir::Edits &edits);

} // namespace quern::emit
