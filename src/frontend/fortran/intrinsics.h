// What gfortran's intrinsic procedures are, by name.
#pragma once

#include "ir/expr.h"

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace quern::frontend {

/// Whether gfortran takes a reference to an undeclared procedure for an intrinsic.
bool isGnuIntrinsic(llvm::StringRef name, bool isSubroutine);
/// Whether it is a function that has no effects and depends only on its arguments.
bool isPureIntrinsic(llvm::StringRef name);
/// Whether it is a pure function that `intrinsicCall` may have a form for.
bool isElementalIntrinsic(llvm::StringRef name);
/// Whether Flang and gfortran fold it to the same bits, for real arguments too.
bool foldsExactly(llvm::StringRef name);
/// Whether its value depends only on the type of its argument.
bool isNumericInquiry(llvm::StringRef name);
/// Whether a constant of an intrinsic module has the same value in both compilers.
bool isPortableConstant(llvm::StringRef name);

/// The position of the KIND argument of an elemental function, if it has one.
std::optional<std::size_t> kindPosition(llvm::StringRef name);
/// A reference to an intrinsic function, with scalar arguments in their order and without KIND.
/// Null if the IR has no exact form for it.
ir::ExprPtr intrinsicCall(llvm::StringRef name, ir::Type result, std::vector<ir::ExprPtr> arguments,
                          bool hasKind);

} // namespace quern::frontend
