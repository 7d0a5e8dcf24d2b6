// The variables that a procedure names.
#pragma once

#include "ir/program.h"

namespace quern::ir {

/// Sets Procedure::variables from the dummies, the result and the body.
void listVariables(Procedure &procedure);

/// The scalars that `code` assigns by name, in order.
std::vector<const Variable *> assignedScalars(const Block &code);

} // namespace quern::ir
