#include "ranges.h"

namespace quern::runtime::mpi {

void normalize(Ranges &ranges, int64_t gap) {
  std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return a.begin < b.begin; });
  std::size_t kept = 0;
  for (const Range range : ranges) {
    if (range.empty())
      continue;
    if (kept > 0 && range.begin - gap <= ranges[kept - 1].end)
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    else
      ranges[kept++] = range;
  }
  ranges.resize(kept);
}

Ranges intersect(const Ranges &a, const Ranges &b) {
  Ranges both;
  for (auto one = a.begin(), other = b.begin(); one != a.end() && other != b.end();) {
    if (!(*one & *other).empty())
      both.push_back(*one & *other);
    ++(one->end < other->end ? one : other);
  }
  return both;
}

int64_t sizeOf(const Ranges &ranges) {
  int64_t size = 0;
  for (const Range range : ranges)
    size += range.size();
  return size;
}

} // namespace quern::runtime::mpi
