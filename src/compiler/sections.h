// Writes OpenMP's sections as the iterations of a loop, which ranks can then divide.
//
//   !$omp parallel sections          block; integer s; do s = 1, 2; if (s == 1) then
//     call march(a)                    call march(a)
//   !$omp section                    else if (s == 2) then
//     call march(b)                    call march(b)
//   !$omp end parallel sections      end if; end do; end block
#pragma once

#include "ir/source.h"

#include <set>

namespace quern::compiler {

/// For the constructs that start at `places`, none of which lies in or around another of its kind.
/// The text keeps its lines.
std::string withSectionsAsLoops(const ir::Source &source,
                                const std::set<std::pair<std::string, int>> &places);

} // namespace quern::compiler
