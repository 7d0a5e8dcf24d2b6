// The code that goes before the user's loop: it calls the launcher, and skips the loop if that ran.
#pragma once

#include "ir/edits.h"
#include "lower/threads/launcher.h"

namespace quern::lower {

/// `launcher` must be finished.
void addDispatch(const Job &job, const Launcher &launcher, ir::Prelude &prelude);

} // namespace quern::lower
