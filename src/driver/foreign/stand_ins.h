// Sources that stand in for the modules of which there is only gfortran's module file.
//
// For `use mpi`, the module `mpi` declares the constants, variables and generic names that the
// program mentions. Types and procedures, which other modules may export under other names, are in
// `quern_mpi`. No procedure has a body, so a call of one is as unknown as any call of a library.
#pragma once

#include "compiler/compiler.h"
#include "driver/sources/snapshot.h"

namespace quern::driver {

/// Appends stand-ins for the modules that the snapshots use and no source of `input` defines. They
/// hold no loops. Their variables and procedures become visible outside the program.
void addStandIns(const std::vector<Snapshot> &snapshots, compiler::Input &input);

} // namespace quern::driver
