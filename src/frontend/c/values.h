// Makes and inspects the expressions that stand for C's values.
#pragma once

#include "ir/build.h"

namespace quern::frontend::c {

inline constexpr ir::Type Int32{ir::TypeKind::Integer, 4};

/// The bits of an IntLiteral, extended as its type says.
std::optional<std::int64_t> literalValue(const ir::ExprPtr &expr);
/// The variable, if `expr` is a Ref to the whole of a named one.
const ir::Variable *plainVariable(const ir::ExprPtr &expr);

/// A small whole number, in any scalar type.
ir::ExprPtr number(std::int64_t value, ir::Type type);
/// A finite value that `type` holds exactly.
ir::ExprPtr realLiteral(double value, ir::Type type);
/// C's conversion between scalar types.
ir::ExprPtr convertScalar(const ir::ExprPtr &value, ir::Type type);
/// Whether a scalar differs from zero, as an ir::Logical.
ir::ExprPtr truth(const ir::ExprPtr &value);
ir::ExprPtr negation(const ir::ExprPtr &condition);
/// The size of `count` elements, as an ir::Int64.
ir::ExprPtr scaled(const ir::ExprPtr &count, const ir::ExprPtr &bytes);
/// `count` + `amount`, as an ir::Int64.
ir::ExprPtr shifted(const ir::ExprPtr &count, std::int64_t amount);

/// Whether it calls a function, if only one of the mathematical library that may set errno.
bool mayHaveEffects(const ir::ExprPtr &expr);
/// Whether it is safe, and costs little, to evaluate where C would not.
bool isCheap(const ir::ExprPtr &expr);
/// `condition ? a : b` as one expression. Null unless both may be evaluated.
ir::ExprPtr selection(const ir::ExprPtr &condition, const ir::ExprPtr &a, const ir::ExprPtr &b);

} // namespace quern::frontend::c
