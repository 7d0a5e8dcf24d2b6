// Chooses the loops whose iterations run side by side, inside the loops of their body.
//
//   do i = 1, n                       do strip = 1, n, 256
//     s = 0                             do i in strip: s(i) = 0
//     do j = 1, m                       do j = 1, m
//       s = s + a(i, j)                   do i in strip: s(i) = s(i) + a(i, j)
//
// A long strip walks memory in order, as vectors. A short one overlaps recurrences, which one
// iteration alone would wait on, and uses the whole of each cache line of a transposed array.
#pragma once

#include "plan/nests/tiling.h"

namespace quern::plan {

/// Those that pay, and that the dependences and the phase's axes allow. With `vectorizesSums`, the
/// host compiler regroups sums by itself.
std::vector<Interchange> chooseInterchanges(analysis::Nest &nest, const Phase &phase,
                                            bool vectorizesSums);

} // namespace quern::plan
