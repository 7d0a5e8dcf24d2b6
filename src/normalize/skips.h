// Turns a jump over some assignments into a branch around them, so that idioms are seen in both.
//
//      if (x(i) <= top) goto 30            if (.not. (x(i) <= top)) then
//      top = x(i)                   =>       top = x(i)
//   30 continue                            end if
#pragma once

#include "ir/program.h"

namespace quern::normalize {

void structureSkips(ir::Program &program);

} // namespace quern::normalize
