// Translates the executable part of a procedure.
#pragma once

#include "frontend/fortran/expressions.h"

namespace quern::frontend {

/// The type of the number of an alternate return.
inline constexpr ir::Type ReturnCode{ir::TypeKind::Integer, 4};

/// `whole` is the survey of `unit`, whose scope `expressions` has entered. Every label that a jump
/// names is in the result, among others that none does.
ir::Block translateBody(const ParsedFile &file, const Outline &outline, const Unit &unit,
                        const Survey &whole, Expressions &expressions);

} // namespace quern::frontend
