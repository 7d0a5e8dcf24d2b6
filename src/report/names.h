// How messages name variables.
#pragma once

#include "ir/program.h"

namespace quern::report {

/// Whether Quern made it, so that the user would not know its name.
bool isGenerated(const ir::Variable *variable);
/// Its name in quotes, or a noun phrase if it is generated. Empty for null.
std::string quoted(const ir::Variable *variable);

} // namespace quern::report
