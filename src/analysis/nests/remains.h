// Whether an array holds anything of use before some consecutive statements run, or after.
//
//   do i = 1, m; f(i) = ...; end do          If m1 <= m, every run fills f before it reads it, also
//   if (mod(k, 10) == 0) print *, f(1)       one that prints. If nothing else reads f, and m and m1
//   do i = 1, m1; u(i) = f(i); end do        never change, a run may leave anything in it.
#pragma once

#include "analysis/loops/context.h"

namespace quern::analysis {

/// A logical value of depth 0, which may be 0. `root` must be shaped, and the outermost loop have
/// one iteration.
Poly leavesNothing(const Root &root, const LoopContext &context);

} // namespace quern::analysis
