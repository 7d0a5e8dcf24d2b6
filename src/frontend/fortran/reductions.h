// The loops of the intrinsics that reduce an array. Each takes the elements in gfortran's order.
#pragma once

#include "frontend/fortran/expressions.h"

namespace quern::frontend {

/// The values that one result of a reduction is made of.
struct Terms {
  Elements values;
  /// Its `at` is null if there is no mask.
  Elements mask;
};

/// Emits the loops of the intrinsic `name`, and gives its scalar result.
ir::ExprPtr emitReduction(const std::string &name, const Terms &terms, ir::Type type,
                          Expressions &outer);
/// Emits the loops of MAXLOC or MINLOC, and gives the place in each dimension.
std::vector<ir::ExprPtr> locate(Expressions &outer, const Terms &terms, ir::Type termType,
                                bool isMax, ir::Type type);

} // namespace quern::frontend
