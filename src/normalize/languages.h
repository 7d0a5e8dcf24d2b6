// Joins the Fortran and the C of one program, by the names that the linker knows.
//
//   call scale(a(1, j), n)                  The call gets an adapter, which hands the addresses of
//   void scale_(double *a, int *n) {...}    its dummies to the C function as pointers.
//
//   common /grid/ n, h                      The two become views of one block.
//   extern struct { int n; float h; } grid_;
//
// A call stays unknown if its arguments do not fit, or if C may keep an address that it gets.
#pragma once

#include "ir/program.h"

namespace quern::normalize {

void joinLanguages(ir::Program &program);

} // namespace quern::normalize
