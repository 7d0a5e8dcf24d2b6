// Gives each way into a procedure with ENTRY statements a procedure of its own.
//
//   subroutine s(a)          s(a) calls all(0, a, absent), and e(b) calls all(1, absent, b),
//     a = 0                  where `all` is the body after a jump that its first argument picks.
//   entry e(b)
//     b = 1
#pragma once

#include "frontend/fortran/variables.h"

namespace quern::frontend {

/// `procedure` is that of `unit`, whose scope must be the current one, and has been translated. It
/// stays unmodelled unless all its entries take plain addresses and give results of one type.
void splitEntries(const Unit &unit, const ScopeFacts &facts, ir::Procedure &procedure,
                  Variables &variables, Linker &linker);

} // namespace quern::frontend
