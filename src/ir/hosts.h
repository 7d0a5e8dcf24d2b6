// What a Fortran source's compiler means to the front end, beyond the fields of Source. The front
// end takes it to be gfortran with no checks, unless Source::dialect has one of these words.
#pragma once

#include "ir/source.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::ir {

/// Flang lays out descriptors otherwise, and its library adds up arrays in its own way.
inline constexpr const char *FlangHost = "flang";
/// A subscript out of bounds, or an assignment between different shapes, stops the program.
inline constexpr const char *ChecksBounds = "-fcheck=bounds";

inline bool hasDialect(const Source &source, const char *word) {
  return llvm::is_contained(source.dialect, word);
}

} // namespace quern::ir
