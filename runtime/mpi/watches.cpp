#include "watches.h"

#include "../threads/pages.h"

#include <cstring>
#include <list>
#include <tuple>

namespace quern::runtime::mpi {
namespace {

struct Watch {
  Range bytes;
  std::uint64_t number;
  bool givesValues = false;
  /// By the start, the end and the width of the integers.
  std::map<std::tuple<int64_t, int64_t, int64_t>, Ranges> values;
  double secondsScanned = 0;
};

/// It is never destroyed, since the program's destructors may still run loops.
auto &watches = *new std::list<Watch>;
std::uint64_t lastNumber = 0;
/// On scans of arrays that have changed since.
double secondsWasted = 0;

Ranges outsideArrays(Range bytes, Leader &leader) {
  Ranges inArrays;
  Ranges others;
  leader.arrays.divide(bytes, inArrays, others);
  return others;
}

bool holds(const Watch &watch, Leader &leader) {
  if (isConstant(watch.bytes))
    return true;
  if (!leader.directory.isWatched(watch.bytes))
    return false;
  const Ranges others = outsideArrays(watch.bytes, leader);
  return std::none_of(others.begin(), others.end(),
                      [&](Range range) { return leader.hasChanged(range); });
}

/// Drops the watches near `bytes` that no longer hold, and returns one that covers them.
Watch *find(Range bytes, Leader &leader) {
  Watch *found = nullptr;
  watches.remove_if([&](Watch &watch) {
    if ((watch.bytes & bytes).empty())
      return false;
    const bool isStale = !holds(watch, leader);
    secondsWasted += isStale ? watch.secondsScanned : 0;
    if (found == nullptr && !isStale && watch.bytes.covers(bytes))
      found = &watch;
    return isStale;
  });
  return found;
}

bool markWatched(Range bytes, Leader &leader) {
  if (!isUsersStatic(bytes) && !leader.arrays.isInBlock(bytes))
    return false;
  for (const Range added : leader.arrays.add(bytes))
    leader.directory.write(0, added);
  for (const Range range : outsideArrays(bytes, leader)) {
    Comparisons unused;
    leader.compare(range, unused);
    std::copy_n(toPointer(range.begin), range.size(), leader.cluster.mirror.at(range.begin));
  }
  leader.directory.edit(bytes, [](Range /*part*/, Copies &copies) { copies.isWatched = true; });
  leader.recall(leader.arrays.within(bytes.outward(pageBytes())), Access::Read);
  return true;
}

template <typename Integer> Ranges scan(Range bytes) {
  constexpr int64_t Farthest = int64_t{1} << 36;
  constexpr int64_t MostCells = 1 << 16;
  constexpr std::size_t MostRanges = 128;
  const auto each = [&](const auto &look) {
    for (int64_t at = bytes.begin; at + int64_t{sizeof(Integer)} <= bytes.end;
         at += sizeof(Integer)) {
      Integer value = 0;
      std::memcpy(&value, toPointer(at), sizeof value);
      look(std::clamp<int64_t>(value, -Farthest, Farthest));
    }
  };
  Range all{Farthest, -Farthest};
  each([&](int64_t value) { all = {std::min(all.begin, value), std::max(all.end, value + 1)}; });
  if (all.empty())
    return {};
  int shift = 4;
  while (all.size() >> shift > MostCells)
    ++shift;
  std::vector<char> isUsed((all.size() >> shift) + 1);
  each([&](int64_t value) { isUsed[(value - all.begin) >> shift] = 1; });
  Ranges values;
  for (int64_t cell = 0; cell < static_cast<int64_t>(isUsed.size()); ++cell)
    if (isUsed[cell] != 0)
      values.push_back(all & Range{all.begin + (cell << shift), all.begin + ((cell + 1) << shift)});
  normalize(values);
  coarsen(values, MostRanges, int64_t{1} << shift);
  return values;
}

} // namespace

std::uint64_t watchOf(Range bytes, Leader &leader) {
  const Watch *watch = find(bytes, leader);
  return watch != nullptr ? watch->number : 0;
}

std::uint64_t startWatching(Range bytes, Leader &leader) {
  constexpr std::size_t MostWatches = 64;
  if (const std::uint64_t number = watchOf(bytes, leader))
    return number;
  if (!isConstant(bytes) && !markWatched(bytes, leader))
    return 0;
  if (watches.size() == MostWatches)
    watches.pop_front();
  return watches.emplace_back(Watch{bytes, ++lastNumber}).number;
}

std::uint64_t watchForValues(Range bytes, Leader &leader) {
  constexpr double MostWaste = 0.03;
  static const double start = seconds();
  Watch *watch = find(bytes, leader);
  if (watch != nullptr && watch->givesValues)
    return watch->number;
  const double now = seconds();
  if (secondsWasted > MostWaste * (now - start) || startWatching(bytes, leader) == 0)
    return 0;
  watch = find(bytes, leader);
  watch->givesValues = true;
  watch->secondsScanned += seconds() - now;
  return watch->number;
}

const Ranges *valuesIn(const Region &source, Range bytes, Leader &leader) {
  constexpr std::size_t MostAnswers = 8192;
  Watch *const watch = find(source.hull, leader);
  if (watch == nullptr || !watch->givesValues)
    return nullptr;
  if (watch->values.size() > MostAnswers)
    watch->values.clear();
  const int64_t width = source.spans.front().stride;
  const auto [entry, isNew] = watch->values.try_emplace({bytes.begin, bytes.end, width});
  if (isNew) {
    const double start = seconds();
    leader.guard.open(pagesAround({bytes}), Access::Read);
    entry->second = width == 4 ? scan<std::int32_t>(bytes) : scan<int64_t>(bytes);
    watch->secondsScanned += seconds() - start;
  }
  return entry->second.empty() ? nullptr : &entry->second;
}

} // namespace quern::runtime::mpi
