// Constants that reach loops through arguments, COMMON and small procedures.
//
//   n = 256; call sweep(a, n)      If every call agrees, the loops of SWEEP are studied with
//   subroutine sweep(a, n)         n = 256 and m = 8.
//     m = ilog2(n)
//     do k = 1, m ...
//
// Aliases and stray subscripts can make these wrong, so they are guesses: a loop that relies on one
// tests it when it starts.
#pragma once

#include "analysis/execution/trace.h"

namespace quern::analysis {

/// By loop statement. A loop may be missing.
std::map<const ir::Stmt *, Guesses> guessConstants(const CallGraph &graph);

} // namespace quern::analysis
