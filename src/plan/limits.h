// What is too large to be planned.
#pragma once

#include "ir/walk.h"

namespace quern::plan {

/// The host compiler's time grows faster than the length of a procedure, which parallel forms of
/// its loops would multiply.
inline constexpr int MostStatements = 20'000;

inline bool isTooLong(const ir::Procedure &procedure) {
  int statements = 0;
  ir::forEachStmt(procedure.body, [&](const ir::Stmt &) { ++statements; });
  return statements > MostStatements;
}

} // namespace quern::plan
