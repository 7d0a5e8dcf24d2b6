// Whether an OpenMP program means the same without its directives as on a team of one thread. If it
// does, ranks can run its loops like those of any sequential program.
//
//   t = 1                              Without the directive, the loop would change the t that is
//   !$omp parallel do private(t)       printed.
//   do i = 1, n; t = a(i); end do
//   print *, t
#pragma once

#include "analysis/hints.h"

#include <map>

namespace quern::plan {

struct Elision {
  /// Why the directives must stay, as a clause. Empty if they need not.
  std::string obstacle;
  ir::Location where;
  /// Where the constructs start.
  std::set<std::pair<std::string, int>> constructs;
  /// Where the loops start that threads would have shared.
  std::set<std::pair<std::string, int>> shared;
  /// Where the `sections` start that lie neither in nor around others. Each is to become a loop,
  /// and comes with the variables in it that may have no declaration.
  std::map<std::pair<std::string, int>, std::set<std::string>> sections;
  /// What the directives say of the loops that start at these places.
  std::map<std::pair<std::string, int>, analysis::LoopHint> loops;
};

/// Leaves the program of no further use.
Elision studyElision(ir::Program &program);

} // namespace quern::plan
