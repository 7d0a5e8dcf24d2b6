// Settles the labels and jumps of a procedure once its whole body is known.
#pragma once

#include "ir/program.h"

namespace quern::frontend {

/// Removes the labels that nothing jumps to. A Goto into a construct becomes an OpaqueStmt, and a
/// loop that is entered so loses its site. Afterwards each Goto's label is in a block around it.
void settleJumps(ir::Procedure &procedure);
/// The same for the body of an OpenMP construct. Does nothing, and returns false, if a jump leaves
/// it.
bool settleInnerJumps(ir::Block &body);

} // namespace quern::frontend
