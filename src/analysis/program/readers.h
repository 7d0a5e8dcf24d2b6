// Whether anything can read what some statements leave in an array, going by what code names.
//
//   for (t = 0; t < steps; t++) {       After the two calls, only `report`, the library and the
//     fluxes(u, f); update(u, f);       calls themselves can run. `report` has no Ref that may lead
//     report(u);                        to the block of f, and the library gets that only to free
//   }                                   it.
//   free(f);
//
// Unlike ProgramRegions it traces nothing, so any code may follow, and it knows C's heap.
#pragma once

#include "analysis/program/liveness.h"

namespace quern::analysis {

/// `names` are the variables by which the stretch knows the array. The stretch itself is left out,
/// with all that it calls.
bool mayBeReadAfter(const ir::Procedure &host, const Stretch &stretch,
                    llvm::ArrayRef<const ir::Variable *> names, const CallGraph &graph,
                    Liveness &liveness);

/// Whether the first bytes of two variables may lie in one array, in this call or in another.
bool mayMeet(const ir::Variable &a, const ir::Variable &b, const CallGraph &graph);

} // namespace quern::analysis
