// Temporary arrays whose size is known only when their statement runs.
//
//   q_extent = n - 1
//   allocation of q_values(q_extent)
//
// Such an array is Automatic, and its bounds are evaluated at each allocation, not on entry.
#pragma once

#include "ir/program.h"

namespace quern::ir {

/// An Assign to the whole array, which leaves it undefined. `isCostly` says that the user's own
/// statement needs no such array, and does too little for each element to pay for one.
Stmt allocation(const Variable &array, bool isCostly);
/// Null unless the statement is an allocation.
const Variable *allocatedBy(const Stmt &stmt);
/// Whether the statement that the site stands for allocates the array.
bool allocates(const LoopSite &site, const Variable &array);
bool hasCostlyAllocation(const LoopSite &site);

} // namespace quern::ir
