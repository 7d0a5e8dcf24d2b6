// What is known about the functions of the C library, by name.
#pragma once

#include "ir/expr.h"

#include <llvm/ADT/StringRef.h>

namespace quern::frontend::c {

/// A function of numbers whose only effects are on errno and the floating-point flags.
struct MathFunction {
  ir::IntrinsicOp op;
  bool setsErrno = false;
};

std::optional<MathFunction> mathFunction(llvm::StringRef name);
/// Whether it lets the program see errno or the floating-point environment.
bool revealsMathEffects(llvm::StringRef name);
bool returnsTwice(llvm::StringRef name);
bool drawsRandom(llvm::StringRef name);
/// Whether it ends the program.
bool stops(llvm::StringRef name);
/// Whether it keeps none of the addresses that it is handed, although it may return one.
bool borrows(llvm::StringRef name);

struct Printer {
  /// Which argument is the stream, if any is.
  std::optional<unsigned> stream;
};

std::optional<Printer> printer(llvm::StringRef name);

} // namespace quern::frontend::c
