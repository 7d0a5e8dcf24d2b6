// Prints the array regions of procedures, for scripts.
#pragma once

#include "analysis/analysis.h"

#include <llvm/Support/JSON.h>

namespace quern::report {

/// Writes the members of one procedure's object, other than its name and place.
void writeRegions(llvm::json::OStream &json, const ir::Procedure &procedure,
                  analysis::ProgramRegions &program);

} // namespace quern::report
