#include "analysis/symbolic/work_limit.h"

#include <gmp.h>

#include <algorithm>
#include <vector>

namespace quern::analysis {
namespace {

/// About a second.
constexpr std::uint64_t MaxProducts = 8'000'000;

// The analyses run on one thread.
std::vector<WorkLimit *> limits;
std::uint64_t spent = 0;
/// No WorkLimit runs out before this.
std::uint64_t nextEnd = 0;

} // namespace

WorkLimit::WorkLimit(isl_ctx *context, unsigned long operations) : context_(context) {
  limits.push_back(this);
  renew(operations);
}

WorkLimit::~WorkLimit() { std::erase(limits, this); }

void WorkLimit::renew(unsigned long operations) {
  isl_ctx_resume(context_);
  isl_ctx_reset_error(context_);
  isl_ctx_reset_operations(context_);
  isl_ctx_set_max_operations(context_, operations);
  end_ = spent + MaxProducts;
  nextEnd = std::min(nextEnd, end_);
}

void WorkLimit::charge(std::uint64_t products) {
  spent += products;
  if (spent < nextEnd)
    return;
  nextEnd = UINT64_MAX;
  for (const WorkLimit *limit : limits) {
    if (spent >= limit->end_)
      isl_ctx_abort(limit->context_);
    else
      nextEnd = std::min(nextEnd, limit->end_);
  }
}

} // namespace quern::analysis

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives these names.
extern "C" void __real___gmpz_mul(mpz_ptr product, mpz_srcptr a, mpz_srcptr b);

extern "C" void __wrap___gmpz_mul(mpz_ptr product, mpz_srcptr a, mpz_srcptr b) {
  quern::analysis::WorkLimit::charge(std::max<std::size_t>(mpz_size(a) * mpz_size(b), 1));
  __real___gmpz_mul(product, a, b);
}
// NOLINTEND(bugprone-reserved-identifier)
