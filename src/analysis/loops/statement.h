// Tests that a Fortran array statement means what its loops and temporary arrays say.
//
//   a(1:n-1) = a(2:n) + b(1:n-1)        t(1:n-1) = a(2:n) + b(1:n-1)
//                                       a(1:n-1) = t(1:n-1)
//
// The host compiler takes the dummies a and b to be apart, and needs no t. If they overlap, its
// result differs, although neither loop uses both a written and a read one. So the tests of a loop
// cover the whole statement.
#pragma once

#include "analysis/loops/context.h"

namespace quern::analysis {

/// Adds those tests, if `loop` is part of such a statement, or throws Obstacle.
void separateStatement(const ir::Stmt &loop, ir::Pool &pool, const LoopContext &context);

/// Adds tests that no callee's array statement reaches one element by two names, other than at one
/// position, or throws Obstacle. A copy of the callee might take the elements in another order.
void separateNames(const std::vector<Root> &roots, const LoopContext &context);

/// The same for the locals of calls and iterations, which only a trace with sites has. `retrace`
/// gives one, if there is need.
void separateNamesOfLocals(llvm::function_ref<Trace()> retrace, const LoopContext &context);

/// Whether an array statement that writes the root would give other results in another order, or
/// with a temporary array, although the host compiler may choose either. The root must be shaped.
bool restsOnOrder(const Root &root);

} // namespace quern::analysis
