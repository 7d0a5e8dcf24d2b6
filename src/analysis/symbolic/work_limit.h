// Bounds the work of an isl context, by counts that do not depend on the machine.
//
// isl counts allocations and pivots, but one pivot of a large tableau takes as long as thousands of
// a small one. So its multiplications are counted too: the linker sends its calls of GMP's
// `mpz_mul` through here. Past either limit, isl fails each further operation.
#pragma once

#include <isl/ctx.h>

#include <cstdint>

namespace quern::analysis {

/// Multiplications count against every WorkLimit that exists, so one that has been idle must be
/// renewed before use.
class WorkLimit {
public:
  /// The context must outlive it.
  WorkLimit(isl_ctx *context, unsigned long operations);
  ~WorkLimit();
  WorkLimit(const WorkLimit &) = delete;
  WorkLimit &operator=(const WorkLimit &) = delete;

  /// Starts both counts again, and lets the context go on.
  void renew(unsigned long operations);
  /// Counts multiplications of one word by another.
  static void charge(std::uint64_t products);

private:
  isl_ctx *context_;
  /// The count of all multiplications at which it runs out.
  std::uint64_t end_ = 0;
};

} // namespace quern::analysis
