// Outlines a loop.
#pragma once

#include "lower/threads/launcher.h"

namespace quern::lower {

/// Writes the body and the merge, and has `launcher` pass what they need.
Chunked makeBody(const Job &job, Launcher &launcher);

} // namespace quern::lower
