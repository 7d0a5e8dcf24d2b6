// What the host compiler makes of an operation in a vector, and what that costs.
#pragma once

#include "ir/expr.h"
#include "ir/source.h"

namespace quern::plan {

class Vectors {
public:
  /// With `keepsBits`, no function is called in another version than the plain build calls.
  Vectors(const ir::Source &source, bool keepsBits);

  /// Whether it can do the operation at the top of `expr` on vectors.
  [[nodiscard]] bool has(const ir::Expr &expr) const;

  int bytes;
  std::int64_t secondCache;
  /// The file may have `simd` directives, and the host compiler follows them.
  bool isAllowed;
  bool isAvailable;
  /// It makes vectors of simple loops by itself.
  bool isAutomatic;

private:
  [[nodiscard]] bool hasFunction(const ir::Intrinsic &call, ir::Type type) const;

  bool isC_;
  bool isFast_;
  bool hasLibrary_;
};

/// The type itself, or if it is complex that of its two parts.
ir::Type partOf(ir::Type type);

/// Whether it is made of numbers of 4 or 8 bytes.
bool isOrdinary(ir::Type type);

/// Whether the operation at the top of `expr` is a call into the mathematical library.
bool callsLibrary(const ir::Expr &expr);

/// Whether it is only a move, so that doing it in vain raises no floating-point exception.
bool isHarmless(const ir::ExprPtr &expr);

struct Cycles {
  /// Between one such operation and the next, and between its operands and its result.
  double issue = 0;
  double latency = 0;
  /// What doing it for a whole vector costs, if doing it for one element costs 1.
  double vectorFactor = 1;
};

/// Those of the operation at the top of `expr`, on a typical processor.
Cycles cyclesOf(const ir::Expr &expr);

} // namespace quern::plan
