// Finds the arrays of which a chain needs only a few rows at a time.
//
//   do j = 1, n + 1; f(:, j) = ...; end do               At rising position p, the chain uses
//   do j = 1, n; u(:, j) = f(:, j + 1) - f(:, j); end do    rows p - 1 and p of f. If nothing reads
//   f
//                                                        afterwards, a window on it will do.
#pragma once

#include "analysis/nests/chain.h"

namespace quern::analysis {

/// Adds a Window sharing to the nest's facts for each. Returns the most rows beyond the first that
/// one position uses of any. The outermost loop must have one iteration.
std::int64_t contractArrays(Nest &nest, const Chain &chain);

} // namespace quern::analysis
