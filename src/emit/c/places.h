// The memory that a Ref names: variables, elements, and what pointers lead to.
#pragma once

#include "emit/c/expressions.h"

namespace quern::emit::c {

// `ref` is a Ref in each of these.
Code printValue(const ir::ExprPtr &ref, Scope &scope);
/// The left side of an assignment.
Code printTarget(const ir::ExprPtr &ref, Scope &scope);
/// A pointer of any C type.
Code printAddress(const ir::ExprPtr &ref, Scope &scope);

/// The value of an address, as a pointer of any C type.
Code printPointer(const ir::ExprPtr &expr, Scope &scope);

/// A bound as it was when the array was declared. Dimensions are counted from 0.
Code printBound(const ir::Variable &array, std::size_t dimension, bool upper, Scope &scope);
/// The number of elements along a dimension, as it was on entry.
ir::ExprPtr extentOf(const ir::Variable &array, std::size_t dimension, Scope &scope);

ir::ExprPtr withoutParentheses(ir::ExprPtr expr);

} // namespace quern::emit::c
