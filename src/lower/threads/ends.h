// Parts an innermost loop into its ends and its middle, where it tests for being at an end.
//
//   do i = 1, n                           do i = 1, 1;      b(i) = a(max(i - 1, 1)) + ...
//     b(i) = a(max(i - 1, 1))      =>     do i = 2, n - 1;  b(i) = a(i - 1) + a(i + 1)
//          + a(min(i + 1, n))             do i = n, n;      b(i) = a(max(i - 1, 1)) + ...
//
// The host compiler can make vectors of the middle. The iterations keep their order.
#pragma once

#include "lower/threads/job.h"

namespace quern::lower {

void peelEnds(ir::Block &code, const Job &job);

} // namespace quern::lower
