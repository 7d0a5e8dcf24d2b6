// The Outputs that assign variables: Fortran's transfers to and from a string, whose `unit` is a
// Ref to the string, and its subroutines that read the clock.
#pragma once

#include "ir/program.h"

namespace quern::ir {

/// The `routine` of an Output that is a READ from its string. Its items are Refs to scalars.
inline constexpr const char *ReadsString = "read";

/// Its items are then Refs to scalars.
inline bool readsClock(const Output &output) {
  return output.routine == "system_clock" || output.routine == "cpu_time";
}

/// The Refs that the statement assigns.
inline std::vector<ExprPtr> targetsOf(const Output &output) {
  if (readsClock(output))
    return output.items;
  if (!output.unit || output.unit->type.kind != TypeKind::Character)
    return {};
  return output.routine == ReadsString ? output.items : std::vector{output.unit};
}

} // namespace quern::ir
