// The code that gathers one result out of what the chunks computed.
#pragma once

#include "lower/threads/chunk.h"

namespace quern::lower {

/// What folds into anything without changing it. Null where a chunk starts from the original.
ir::ExprPtr identity(analysis::UpdateOp op, ir::Type type);

/// What a scalar held before any iteration ran.
ir::ExprPtr originalValue(const ir::Variable &variable, Chunk &chunk);

/// Whether a part has anything to fold in. Memory that the loop leaves untouched must stay so,
/// since it may be read-only or another thread's.
ir::ExprPtr differs(const ir::ExprPtr &part, const ir::ExprPtr &start);

/// `differs` cannot tell such a sum's identity, which is -0, from 0.
inline bool isRealSum(const analysis::Update &update, ir::Type type) {
  return update.op == analysis::UpdateOp::Sum && type.kind == ir::TypeKind::Real;
}
/// Adds `part` to `total`, and stores that only if its bits change.
ir::Block addPart(const ir::ExprPtr &total, const ir::ExprPtr &part, const Chunk &chunk);

/// Folds `part` into `total`. `together` runs if a comparison finds `part` better.
ir::Stmt fold(const analysis::Update &update, const ir::ExprPtr &total, const ir::ExprPtr &part,
              ir::Block together = {});

/// For the roles Reduction, with its companions, and LastAssigned.
void addMerged(const analysis::Sharing &sharing, Chunk &chunk);

/// For the role Ordered.
void addOrdered(const analysis::Sharing &sharing, Chunk &chunk);

} // namespace quern::lower
