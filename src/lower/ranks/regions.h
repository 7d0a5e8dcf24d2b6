// Tells the runtime what a distributed loop uses.
#pragma once

#include "lower/threads/launcher.h"

namespace quern::lower {

/// The calls that go just before that of quern_spread. No test of the launcher's may come between.
ir::Block describeRegions(llvm::ArrayRef<analysis::Box> regions, Launcher &launcher);
/// The argument of quern_spread_tiles_.
ir::ExprPtr describeDomain(const analysis::Footprint &footprint, Launcher &launcher);

} // namespace quern::lower
