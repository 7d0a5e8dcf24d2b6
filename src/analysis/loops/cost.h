// How much work a loop does, in simple operations.
//
//   do j = 1, m                  m * (m/2) * 4 operations, and uneven: the inner loop's length is
//     do i = 1, j                taken at the middle iteration of the outer.
//       a(i, j) = 2 * b(i, j)    If a is declared a(100, 100), at most 100 * 100 * 4.
//     end do
//   end do
#pragma once

#include "analysis/regions/domains.h"

namespace quern::analysis {

struct Cost {
  /// The sum of: a number of operations times the product of some trip counts, all of depth 0.
  std::map<std::vector<Poly>, double> work;
  /// The most that the sizes of its arrays leave room for. It may be infinite.
  double most = 0;
  /// The operations of one iteration, if that is a constant.
  std::optional<double> perIteration;
  bool uneven = false;
  /// Some of it depends on data.
  bool isGuessed = false;
  /// It holds no loop that the host compiler would not unroll.
  bool isInnermost = true;
};

Cost estimateCost(Domains &domains, double Step::*measure = &Step::operations);

/// The cost of some steps. A decidable condition is a factor, of 0 or 1.
Cost estimatePart(Domains &domains, llvm::function_ref<bool(const Step &)> chosen);

/// Whether a logical value follows from scalars that are known before the loop starts.
bool isDecidable(const Poly &condition, const Values &values);

} // namespace quern::analysis
