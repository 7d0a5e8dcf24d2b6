// Whether two iterations of the loop under study touch one element, and one of them writes it.
//
//   do j = 1, m
//     a(j) = a(j + k)                    only where 0 < |k| < m
//     b(row(j):row(j + 1) - 1) = 0       never, if row is ascending
//     c(to(j)) = 0                       never, if the elements of `to` are distinct
//   end do
#pragma once

#include "analysis/regions/roots.h"

namespace quern::analysis {

struct Dependence {
  /// The runs of the loop in which iterations may conflict.
  Set where;
  /// What `where` takes a scan of an index array to find: 1 if nothing.
  Poly provided = 1;
};

/// `root` must have been shaped with spans. Scans are considered only if `scan` is set.
Dependence findDependence(const Root &root, Domains &domains, bool scan);

/// Whether a test can rule the conflicts out, for a loop of useful length.
bool isAvoidable(const Set &conflicts, Domains &domains);

/// A write, and a use in another iteration that conflicts with it.
std::pair<const Use *, const Use *> findConflict(const Root &root, Domains &domains);

} // namespace quern::analysis
