// Calls of gfortran's intrinsic functions that read a clock.
#pragma once

#include "ir/expr.h"

#include <llvm/ADT/StringRef.h>

namespace quern::ir {

/// Starts the Call's name, which no procedure of the user's can then have. The function writes an
/// argument that is a Ref, to an array that starts at 1, and only reads any other.
inline constexpr llvm::StringLiteral IntrinsicClock = "intrinsic ";

inline bool isIntrinsicClock(const Call &call) {
  return llvm::StringRef(call.name).starts_with(IntrinsicClock);
}

} // namespace quern::ir
