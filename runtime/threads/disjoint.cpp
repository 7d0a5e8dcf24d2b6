// Whether the rows behind arrays of pointers stay out of each other's way.
#include "quern_runtime.h"
#include "threads/machine.h"
#include "threads/pages.h"

#include <algorithm>
#include <cstdlib>

namespace quern::runtime {
namespace {

/// The operations that a loop must do for each row, to pay for sorting them.
constexpr double WorkPerRow = 200;

struct Interval {
  std::int64_t first;
  std::int64_t last;
  bool isRow;
  bool written;
};

/// Intervals that are not rows have been compared with each other already.
bool areApart(Interval *begin, Interval *end) {
  std::sort(begin, end, [](const Interval &a, const Interval &b) { return a.first < b.first; });
  // The last byte so far, by whether it is in a row and whether it is written.
  std::int64_t reach[2][2] = {{INT64_MIN, INT64_MIN}, {INT64_MIN, INT64_MIN}};
  for (const Interval *next = begin; next != end; ++next) {
    for (int row = next->isRow ? 0 : 1; row < 2; ++row)
      for (int written = next->written ? 0 : 1; written < 2; ++written)
        if (reach[row][written] >= next->first)
          return false;
    std::int64_t &own = reach[next->isRow ? 1 : 0][next->written ? 1 : 0];
    own = std::max(own, next->last);
  }
  return true;
}

} // namespace

std::int64_t quern_disjoint_(const Rows *rows, const std::int64_t *count, const double *work) {
  double total = 0;
  for (const Rows *set = rows; set != rows + *count; ++set)
    total += static_cast<double>(std::abs(set->count));
  if (total * WorkPerRow > *work)
    return 0;
  const Lease lease(static_cast<std::int64_t>((total + 1) * sizeof(Interval)));
  auto *intervals = reinterpret_cast<Interval *>(lease.data());
  Interval *end = intervals;
  bool known = static_cast<bool>(lease);
  for (const Rows *set = rows; known && set != rows + *count; ++set) {
    const bool isRow = set->count >= 0;
    const auto *starts =
        isRow ? reinterpret_cast<const std::int64_t *>(toPointer(set->address)) : &set->address;
    const auto size = static_cast<std::size_t>(std::abs(set->count));
    known = !isRow || isReadable(reinterpret_cast<const char *>(starts), size * sizeof *starts);
    for (std::size_t row = 0; known && row < size && set->first <= set->last; ++row)
      *end++ = {starts[row] + set->first, starts[row] + set->last, isRow, set->written != 0};
  }
  return known && areApart(intervals, end) ? 1 : 0;
}

} // namespace quern::runtime
