// A copy of some of the user's statements, in which values stand for parts of the text.
//
//   call show(sum(a))      =>      "call show(", q_result, ")"
//
// It can only end the `after` of a LoopSite, where the user's names mean what they do in the text.
#pragma once

#include "ir/program.h"

namespace quern::ir {

/// `pieces` are values, and StringLiterals of source text in which a new line starts a statement.
/// `named` are Refs to the scalars in the text that may have no declaration.
inline Stmt verbatim(Location location, std::vector<ExprPtr> pieces, std::vector<ExprPtr> named) {
  return {location, OpaqueStmt{"a copy of the text", std::move(pieces), std::move(named)}};
}

} // namespace quern::ir
