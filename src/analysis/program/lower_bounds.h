// Guesses the lower bounds of arrays that get them when they are allocated.
//
//   do i = 1, n                        u is likely to start at 0, and v at 1. Whoever uses a guess
//     v(i) = u(i) - u(i - 1)           must test it.
//   end do
#pragma once

#include "ir/program.h"

#include <map>

namespace quern::analysis {

/// The guesses that are less than 1, by block and dimension.
using LowerBounds = std::map<std::pair<const ir::Storage *, std::size_t>, std::int64_t>;

LowerBounds guessLowerBounds(const ir::Program &program);

} // namespace quern::analysis
