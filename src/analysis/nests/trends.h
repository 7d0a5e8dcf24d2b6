// Which way the scalars after some loops move as those loops fold in more terms.
//
//   do i = 1, n; s = s + r(i)**2; end do      s rises
//   e = sqrt(s)/n                             e rises, given that s > 0 and n > 0
//   stops = e < small                         once it is false, it stays so
#pragma once

#include "analysis/nests/sample.h"

namespace quern::analysis {

/// What shows, after only some iterations of the loops among `units`, that all of them would leave
/// false the variable which the last unit assigns. Those in `asides.after` are given premises.
std::optional<Premises> findPremises(Nest &nest, const std::set<UnitId> &units,
                                     const Asides &asides);

} // namespace quern::analysis
