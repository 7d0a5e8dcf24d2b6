// Inlines the small Fortran procedures that hide an update, so that it is seen as one.
//
//   total = total + m*v          call times(m, v%x, v%y, t1, t2)               u1 = m*v%x
//                                call plus(total%x, total%y, t1, t2, t3, t4)   u2 = m*v%y
//                                total%x = t3                                  total%x = total%x +
//                                u1 total%y = t4                                  total%y = total%y
//                                + u2
//
// Such a procedure only assigns, in loops of a few iterations at most.
#pragma once

#include "ir/program.h"

namespace quern::normalize {

void revealUpdates(ir::Program &program);

} // namespace quern::normalize
