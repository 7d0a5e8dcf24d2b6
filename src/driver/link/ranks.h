// What a program needs in order to run on MPI ranks.
#pragma once

#include "compiler/compiler.h"
#include "driver/support/system.h"

#include <set>

namespace quern::driver {

/// For a program that names `symbols`, turns the target to threads if only one process may work,
/// with a warning. Returns whether it needs the runtime for ranks, if only to keep the others idle.
bool settleTarget(const std::set<std::string> &symbols, plan::Options &options);

/// Has the runtime hear of the user's allocations, and adds the libraries that it needs but MPI.
Words rankLinkFlags();

/// What the link needs beyond that, if the translations have lost their OpenMP directives.
Words elisionLinkFlags(const std::vector<compiler::Translation> &translations);

/// Adds the symbols of an object whose source Quern does not have.
void addOutside(const std::set<std::string> &symbols, bool isShared, ir::Outside &outside);

/// Words for the start and for the end of a link command.
struct Additions {
  Words first;
  Words last;
  /// If there are any, every source is compiled again with them.
  Words compileFlags;
};

/// Returns the object that `mpicc`, or else $MPICC, makes of it.
fs::path compileForRanks(const fs::path &source);

/// The runtime with one of its installed libraries for ranks, and the transport for that MPI.
Additions transportWith(const fs::path &library);

/// For --target=mpi, and for any program whose ranks but one are to be idle.
Additions rankRuntime();

} // namespace quern::driver
