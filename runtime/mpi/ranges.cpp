#include "ranges.h"

#include <utility>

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

void coarsen(Ranges &ranges, std::size_t most, int64_t leastGap) {
  for (int64_t gap = leastGap; ranges.size() > most; gap *= 2)
    normalize(ranges, gap);
}

Ranges subtract(const Ranges &a, const Ranges &b) {
  Ranges gaps;
  int64_t reached = std::numeric_limits<int64_t>::min();
  for (const Range range : b)
    gaps.push_back({std::exchange(reached, range.end), range.begin});
  gaps.push_back({reached, std::numeric_limits<int64_t>::max()});
  return intersect(a, gaps);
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
