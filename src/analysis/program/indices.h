// Finds the variables of modules and hosts that serve only to count loops.
//
//   integer :: i
//   contains
//     subroutine one();  do i = 1, n; a(i) = 0; end do; end      No statement outside a loop over i
//     subroutine two();  do i = 1, m; b(i) = 0; end do; end      names it, so it is dead after
//     each.
#pragma once

#include "analysis/program/call_graph.h"

namespace quern::analysis {

std::set<const ir::Storage *> findSharedIndices(const CallGraph &graph);

} // namespace quern::analysis
