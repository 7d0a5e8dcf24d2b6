// Hands the leader the faults on protected pages, and the program's own handler all others.
#pragma once

namespace quern::runtime::mpi {

/// From now on a handler that anyone installs for SIGSEGV comes second.
void catchFaults();

} // namespace quern::runtime::mpi
