// Writes OpenMP's sections as the iterations of a loop, which ranks can then divide.
//
//   !$omp parallel sections          block; integer s; do s = 1, 2; if (s == 1) then
//     call march(a)                    call march(a)
//   !$omp section                    else if (s == 2) then
//     call march(b)                    call march(b)
//   !$omp end parallel sections      end if; end do; end block
#pragma once

#include "ir/source.h"

#include <map>
#include <set>

namespace quern::compiler {

/// For the constructs that start at `places`, none of which lies in or around another of its kind.
/// Each comes with the variables to name ahead of it. The text keeps its line numbers.
std::string
withSectionsAsLoops(const ir::Source &source,
                    const std::map<std::pair<std::string, int>, std::set<std::string>> &places);

} // namespace quern::compiler
