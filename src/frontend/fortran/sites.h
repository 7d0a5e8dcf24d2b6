// Lets the loops that an array statement comes to run in parallel on their own.
#pragma once

#include "ir/program.h"

#include <llvm/ADT/ArrayRef.h>

namespace quern::frontend {

/// Gives `site` to each outermost loop in `statement` for which a prelude can hold the rest.
void addSites(ir::Block &statement, const ir::LoopSite &site);

/// The same for the loops in the condition of an IF, which ends `statement`, if it leaves a loop or
/// the program. That is rare, so a prelude that finds it true lets the user's text find it again.
void addSitesToCondition(llvm::MutableArrayRef<ir::Stmt> statement, const ir::LoopSite &site);

} // namespace quern::frontend
