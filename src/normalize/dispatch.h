// Follows the addresses of procedures through the program, and narrows each dispatcher to them.
//
//   call integrate(square, ...)     F is SQUARE or CUBE, and nothing else: its dispatcher keeps
//   call integrate(cube, ...)       those two branches, and the last needs no test. Had some
//   ... s = s + f(x)                address come from memory, the unknown call would stay.
#pragma once

#include "ir/program.h"

namespace quern::normalize {

/// `program.outside` must be complete.
void narrowDispatchers(ir::Program &program);

} // namespace quern::normalize
