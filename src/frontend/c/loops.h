// Recognises the C loops that count.
//
//     for (s = 0, i = 0; i < n; i++, p += 2) body;
//
// is `s = 0`, and then a Loop of `i` from 0 to n - 1 whose body ends with `p = p + 2`.
#pragma once

#include "frontend/c/builder.h"

namespace quern::frontend::c {

/// The translated parts of a loop whose test needs no statements.
struct LoopParts {
  ir::Block start;
  ir::ExprPtr test;
  ir::Block body;
  ir::Block advance;
  std::optional<ir::LoopSite> site;
};

/// Emits a Loop if one means exactly the same, and otherwise a While.
void emitLoop(LoopParts parts, Builder &builder);

/// Emits a Loop over a new index, and returns true, if each round moves the variable in the test by
/// the same amount: `while (n--)`, `while (p > a) *--p = 0`. `preparation` runs before each test.
/// With `runsOnce`, as in a `do` statement, the body runs before the first.
bool emitStepped(const LoopParts &parts, const ir::Block &preparation, bool runsOnce,
                 Builder &builder);

/// Whether `code` holds a Goto, or an opaque statement, that may go to `label`.
bool jumpsTo(const ir::Block &code, ir::LabelId label);

} // namespace quern::frontend::c
