// Fortran's transfers to and from a string. Each is an Output whose `unit` is a Ref to the string.
#pragma once

#include "ir/program.h"

namespace quern::ir {

/// The `routine` of an Output that is a READ from its string. Its items are Refs to scalars.
inline constexpr const char *ReadsString = "read";

/// The Refs that the statement assigns.
inline std::vector<ExprPtr> targetsOf(const Output &output) {
  if (!output.unit || output.unit->type.kind != TypeKind::Character)
    return {};
  return output.routine == ReadsString ? output.items : std::vector{output.unit};
}

} // namespace quern::ir
