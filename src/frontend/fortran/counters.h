// Recognises the DO WHILE loops that count.
//
//   do while (i < n)          do i = i + 1, n
//     i = i + 1                 a(i) = 0
//     a(i) = 0                end do
//   end do                    i = i - 1
//
// The Loop retests, so the analysis checks that nothing else changes the counter or the bound.
#pragma once

#include "ir/program.h"

namespace quern::frontend {

struct Counted {
  ir::Loop loop;
  /// What gives the counter its last value.
  ir::Block after;
};

/// A test at the start of the body, which jumps to `exit`, may stand for the loop's condition.
std::optional<Counted> asCounted(const ir::While &loop, ir::LabelId exit, ir::Location location);

} // namespace quern::frontend
