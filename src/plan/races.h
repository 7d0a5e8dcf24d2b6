// Finds the user's OpenMP loops that have a provable race.
//
//   !$omp parallel do          Every iteration writes t, which the directive leaves shared:
//   do i = 1, n                it lacks private(t).
//     t = a(i)
//     b(i) = t * t
//   end do
#pragma once

#include "analysis/analysis.h"

namespace quern::plan {

struct Race {
  ir::Location directive;
  const ir::Variable *variable = nullptr;
  /// The clause that would cure it, if there is one.
  std::string clause;
  /// Otherwise, two statements that conflict.
  ir::Location first;
  ir::Location second;
};

std::vector<Race> findRaces(const ir::Program &program, analysis::Analysis &analysis);

} // namespace quern::plan
