// Lets a chain run through a convergence test, where a few of its rows show that the test fails.
//
//   top = 0                                                      before
//   do j = 1, n; r(j) = ...; top = max(top, abs(r(j))); end do   sampled
//   stops = top < small                                          judged
//   do j = 1, n; u(j) = u(j) + r(j); end do
//
// The sample stores only what the first loop will store again. More rows can only raise `top`, so
// if `stops` is false for the sample, it is false for them all.
#pragma once

#include "analysis/nests/asides.h"
#include "analysis/nests/chain.h"

namespace quern::analysis {

/// For a statement, logical expressions that must hold before it, in this order.
using Premises = std::map<const ir::Stmt *, std::vector<ir::ExprPtr>>;

struct Sample {
  /// The asides that it needs.
  std::set<UnitId> before;
  std::set<UnitId> judged;
  /// It runs so many of the chain's stages.
  std::int64_t stages = 0;
  /// The exit is ruled out if these hold for the sample.
  Premises premises;
};

/// One statement of the outermost loop, which has one iteration, assigns `stops`. May add a test.
std::optional<Sample> findSample(Nest &nest, const Chain &chain, const Asides &asides,
                                 const ir::Variable &stops);

} // namespace quern::analysis
