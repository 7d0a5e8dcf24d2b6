// Which macrotasks must wait for which on account of one variable.
//
//   call fill(a(1), n)         2 waits for 1 only where k <= n.
//   call fill(a(k), n)
//   call use(a, b, t)          3 waits for both. If 3 and 4 set t before they read it, and nothing
//   call use(c, d, t)          reads it later, each gets its own, and 4 starts at once.
#pragma once

#include "analysis/tasks/macrotasks.h"

namespace quern::analysis {

/// For a root that is written. Tasks get copies of it only if `mayCopy`.
void orderUses(Root &root, bool mayCopy, Macrotasks &tasks, const LoopContext &context);

} // namespace quern::analysis
