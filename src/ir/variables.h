// The variables that a procedure names.
#pragma once

#include "ir/program.h"

namespace quern::ir {

/// Sets Procedure::variables from the dummies, the result and the body.
void listVariables(Procedure &procedure);

/// The scalars that `code` assigns by name, in order.
std::vector<const Variable *> assignedScalars(const Block &code);

/// Whether Fortran may have typed it implicitly. gfortran makes such a variable local to the BLOCK
/// that first names it.
inline bool mayBeUndeclared(const Variable &variable) {
  const StorageKind kind = variable.storage->kind;
  return !variable.isArray() && variable.type.kind != TypeKind::Other &&
         (kind == StorageKind::Automatic || kind == StorageKind::Static);
}

} // namespace quern::ir
