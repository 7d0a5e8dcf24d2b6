// Hands the runtime the faults on protected pages, and the program's own handler all others.
#pragma once

#include <cstdint>

namespace quern::runtime::mpi {

/// An access to a protected page.
struct Fault {
  std::int64_t address;
  const void *instruction;
  /// The signal's ucontext_t.
  const void *context;
};

/// Returns whether the access is to be tried again. Otherwise the fault is the program's own.
using Resolver = bool (*)(const Fault &fault);

/// From now on a handler that anyone installs for SIGSEGV comes second. `resolve` runs on the
/// thread's alternate stack, if there is one and it `mayChangeStack`.
void catchFaults(Resolver resolve, bool mayChangeStack = true);

} // namespace quern::runtime::mpi
