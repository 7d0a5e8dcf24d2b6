// Prints IR as Fortran.
#pragma once

#include "ir/edits.h"

namespace quern::emit {

/// The text of `source` with `preludes` inserted, in the form of the original. All else stays byte
/// for byte, and keeps its file name and line number.
std::string insertPreludes(const ir::Source &source, const std::vector<ir::Prelude> &preludes);

/// A free-form file that defines `procedures`.
std::string printProcedures(const std::vector<const ir::Procedure *> &procedures);

/// An expression on one line, for messages.
std::string printExpr(const ir::ExprPtr &expr);

} // namespace quern::emit
