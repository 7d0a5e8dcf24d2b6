// Prints expressions so that the compiler builds the same tree, with the same kinds.
#pragma once

#include "emit/fortran/scope.h"

namespace quern::emit {

/// What the place of an expression needs of it. The user's flags may widen the default kinds, so a
/// literal goes without its kind only where just its value counts.
enum class Need : std::uint8_t { Value, Kind };

std::string printExpr(const ir::ExprPtr &expr, Need need, Scope &scope);
/// Separated by commas.
std::string printList(const std::vector<ir::ExprPtr> &exprs, Need need, Scope &scope);
/// The right side of an assignment to, or an initialization of, a `target`.
std::string printAssigned(const ir::ExprPtr &value, ir::Type target, Scope &scope);
/// `result` is absent for a subroutine.
std::string printCall(const ir::Call &call, std::optional<ir::Type> result, Scope &scope);

/// As in a declaration: "real(8)".
std::string printType(ir::Type type);

} // namespace quern::emit
