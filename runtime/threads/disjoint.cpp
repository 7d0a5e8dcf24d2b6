// Whether the rows behind arrays of pointers or of descriptors stay out of each other's way.
#include "quern_runtime.h"
#include "threads/machine.h"
#include "threads/pages.h"
#include "threads/pitch.h"

#include <algorithm>
#include <cstdlib>

namespace quern::runtime {
namespace {

/// The operations that a loop must do for each row, to pay for sorting them.
constexpr double WorkPerRow = 200;
/// The same, to pay for finding that they are evenly spaced.
constexpr double WorkPerEvenRow = 4;
/// The same, to pay for looking at its descriptor. That takes about 6 ns, and a vectorized
/// operation a twentieth of one.
constexpr double WorkPerDescriptor = 500;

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

/// As areApart. With `asBlocks`, the rows of each set must be evenly spaced, and count as one.
bool areSetsApart(const Rows *set, const Rows *last, bool asBlocks, Interval *intervals) {
  Interval *end = intervals;
  for (; set != last; ++set) {
    const bool isRow = set->count >= 0;
    const auto *starts =
        isRow ? reinterpret_cast<const std::int64_t *>(toPointer(set->address)) : &set->address;
    const std::int64_t size = set->first <= set->last ? std::abs(set->count) : 0;
    const std::int64_t joined = asBlocks ? size : 1;
    if (joined > 1 && pitchOf(starts, size) <= set->last - set->first)
      return false;
    for (std::int64_t row = 0; row < size; row += joined)
      *end++ = {starts[row] + set->first, starts[row + joined - 1] + set->last, isRow,
                set->written != 0};
  }
  return areApart(intervals, end);
}

/// The size of the array, which is 0 if there is none, or -1 if it is not as `table` says.
std::int64_t bytesOf(const std::int64_t *descriptor, const Descriptors &table) {
  enum Word : std::uint8_t { Base, Offset, ElementBytes, Type, Span, Stride, Lower, Upper };
  if (descriptor[Base] == 0)
    return table.written == 2 ? -1 : 0;
  const std::int64_t rank = std::abs(table.rank);
  const std::int64_t alignment = std::min<std::int64_t>(table.bytes & -table.bytes, 16);
  if (descriptor[ElementBytes] != table.bytes || ((descriptor[Type] >> 32) & 0xff) != rank ||
      (descriptor[Base] & (alignment - 1)) != 0 ||
      (table.rank < 0 && descriptor[Span] != table.bytes))
    return -1;
  std::int64_t elements = 1;
  for (const std::int64_t *words = descriptor; words != descriptor + (3 * rank); words += 3) {
    // LBOUND and UBOUND of an empty dimension are 1 and 0, whatever its words hold.
    if (words[Upper] < words[Lower] ? words[Lower] != 1 || words[Upper] != 0
                                    : elements != 0 && words[Stride] != elements)
      return -1;
    elements *= words[Upper] - words[Lower] + 1;
  }
  return elements * table.bytes;
}

std::int64_t lengthOf(const Descriptors &table) {
  return table.count > 0
             ? ((table.count - 1) * table.stride) + (8 * (5 + (3 * std::abs(table.rank))))
             : 0;
}

/// Tables that interleave, as those of one array of structures do, take one system call.
bool areReadable(const Descriptors *table, const Descriptors *end) {
  while (table != end) {
    std::int64_t first = table->address;
    std::int64_t past = first + lengthOf(*table);
    for (++table;
         table != end && table->address < past && first < table->address + lengthOf(*table);
         ++table) {
      first = std::min(first, table->address);
      past = std::max(past, table->address + lengthOf(*table));
    }
    if (past > first && !isReadable(toPointer(first), static_cast<std::size_t>(past - first)))
      return false;
  }
  return true;
}

/// Allocatable arrays are apart, unless two tables have one descriptor in common.
bool mayOverlap(const Descriptors &a, const Descriptors &b) {
  if (a.written == 0 && b.written == 0)
    return false;
  return a.rank < 0 || b.rank < 0 ||
         (&a != &b && a.address < b.address + lengthOf(b) && b.address < a.address + lengthOf(a) &&
          (a.stride != b.stride || (a.address - b.address) % a.stride == 0));
}

} // namespace

std::int64_t quern_separate_(const Descriptors *tables, const std::int64_t *tableCount,
                             const Rows *others, const std::int64_t *otherCount,
                             const double *work) {
  const Descriptors *const lastTable = tables + *tableCount;
  std::int64_t total = 0;
  bool sorts = false;
  for (const Descriptors *table = tables; table != lastTable; ++table) {
    total += std::max<std::int64_t>(table->count, 0);
    sorts |= std::any_of(table, lastTable,
                         [&](const Descriptors &other) { return mayOverlap(*table, other); });
  }
  if (static_cast<double>(total) * (WorkPerDescriptor + (sorts ? WorkPerRow : 0)) > *work)
    return 0;
  const Lease lease(static_cast<std::int64_t>(((sorts ? total : 0) + 1) * sizeof(Interval)));
  if (!lease)
    return 0;
  auto *intervals = reinterpret_cast<Interval *>(lease.data());
  Interval *end = intervals;
  if (!areReadable(tables, lastTable))
    return 0;
  for (const Descriptors *table = tables; table != lastTable; ++table) {
    for (std::int64_t position = 0; position < table->count; ++position) {
      const auto *descriptor = reinterpret_cast<const std::int64_t *>(
          toPointer(table->address + (position * table->stride)));
      const std::int64_t bytes = bytesOf(descriptor, *table);
      const Interval row{*descriptor, *descriptor + bytes - 1, true, table->written != 0};
      const auto meets = [&](const Rows &other) {
        return (row.written || other.written != 0) && other.address + other.first <= row.last &&
               row.first <= other.address + other.last;
      };
      if (bytes < 0 || (bytes > 0 && std::any_of(others, others + *otherCount, meets)))
        return 0;
      if (sorts && bytes > 0)
        *end++ = row;
    }
  }
  return areApart(intervals, end) ? 1 : 0;
}

std::int64_t quern_disjoint_(const Rows *rows, const std::int64_t *count, const double *work) {
  double total = 0;
  for (const Rows *set = rows; set != rows + *count; ++set)
    total += static_cast<double>(std::abs(set->count));
  const auto isThere = [](const Rows &set) {
    return set.count < 0 || isReadable(toPointer(set.address), set.count * sizeof set.address);
  };
  if (total * WorkPerEvenRow > *work || !std::all_of(rows, rows + *count, isThere))
    return 0;
  const Lease lease((static_cast<std::int64_t>(total) + 1) * std::int64_t{sizeof(Interval)});
  auto *intervals = reinterpret_cast<Interval *>(lease.data());
  return lease && (areSetsApart(rows, rows + *count, true, intervals) ||
                   (total * WorkPerRow <= *work &&
                    areSetsApart(rows, rows + *count, false, intervals)))
             ? 1
             : 0;
}

} // namespace quern::runtime
