// Finds the calls whose outcome depends on an order that C leaves to the compiler.
//
//     x = next() - next();    // next() advances a counter: either call may come first
//     y = norm(a) + norm(b);  // norm() only reads: the order cannot be seen
#pragma once

#include "ir/program.h"

#include <llvm/ADT/ArrayRef.h>

namespace quern::frontend::c {

/// The code of each operand of one operator or call.
using Unsequenced = std::vector<ir::Block>;

/// The calls in `groups` whose targets, all among `procedures`, interfere with another operand.
std::set<const ir::Call *> findOrderDependent(llvm::ArrayRef<Unsequenced> groups,
                                              const std::deque<ir::Procedure> &procedures);

} // namespace quern::frontend::c
