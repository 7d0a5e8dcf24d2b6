// New procedures and preludes, each with its declarations.
#pragma once

#include "emit/c/lines.h"
#include "emit/c/unit.h"

namespace quern::emit::c {

struct Function {
  std::string prototype;
  std::string definition;
};

/// A launcher is a procedure that a prelude calls.
Function printProcedure(const ir::Procedure &procedure, bool isLauncher, Unit &unit);

/// Prints a block, in which a Return jumps to the label `skip`.
void printPrelude(const ir::Prelude &prelude, const std::string &skip, Unit &unit, Lines &out);

} // namespace quern::emit::c
