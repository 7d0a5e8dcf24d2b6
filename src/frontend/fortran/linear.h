// Arithmetic on 8-byte subscripts that collects like terms, so that `(n + 1) - 1` is `n`.
#pragma once

#include "ir/expr.h"

namespace quern::frontend {

// The operands are integers of any kind, and have no calls.
ir::ExprPtr plus(const ir::ExprPtr &a, const ir::ExprPtr &b);
ir::ExprPtr minus(const ir::ExprPtr &a, const ir::ExprPtr &b);
ir::ExprPtr times(const ir::ExprPtr &a, const ir::ExprPtr &b);
/// The number of values in `lower:upper:step`, or a negative number if there are none.
ir::ExprPtr countOf(const ir::ExprPtr &lower, const ir::ExprPtr &upper, const ir::ExprPtr &step);
/// `a - b`, if it is a constant.
std::optional<std::int64_t> distance(const ir::ExprPtr &a, const ir::ExprPtr &b);

} // namespace quern::frontend
