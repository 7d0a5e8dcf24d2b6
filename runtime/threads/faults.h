// Iterations that run ahead of one that stops the program may fault where it never would have.
#pragma once

namespace quern::runtime {

/// From now on a thread that faults first awaits earlier chunks, and only then meets the handler
/// that the program had. Only the owner of the team calls it.
void deferFaults();

} // namespace quern::runtime
