// Ranges of addresses or of iterations, and a map from addresses to values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <vector>

namespace quern::runtime::mpi {

using std::int64_t;

struct Range {
  int64_t begin = 0;
  /// Just past the last.
  int64_t end = 0;

  [[nodiscard]] int64_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] bool covers(Range other) const { return begin <= other.begin && other.end <= end; }
  bool operator==(Range other) const { return begin == other.begin && end == other.end; }
  /// What both hold.
  Range operator&(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  /// The whole `unit`s that it touches, and those that it covers. `unit` is a power of two.
  [[nodiscard]] Range outward(int64_t unit) const { return {begin & -unit, -(-end & -unit)}; }
  [[nodiscard]] Range inward(int64_t unit) const { return {-(-begin & -unit), end & -unit}; }
};

/// Holds every address that a program can have.
inline constexpr Range Everything{0, int64_t{1} << 62};

using Ranges = std::vector<Range>;

/// Sorts them, and joins those that lie at most `gap` apart.
void normalize(Ranges &ranges, int64_t gap = 0);
/// Joins the nearest of a normalized list, until there are at most `most`.
void coarsen(Ranges &ranges, std::size_t most, int64_t leastGap);
/// Of two normalized lists.
Ranges intersect(const Ranges &a, const Ranges &b);
Ranges subtract(const Ranges &a, const Ranges &b);
int64_t sizeOf(const Ranges &ranges);
inline void append(Ranges &to, const Ranges &more) {
  to.insert(to.end(), more.begin(), more.end());
}

/// Every bit of the result depends on every bit of `bits`.
inline std::uint64_t scramble(std::uint64_t bits) {
  for (const std::uint64_t factor : {0xbf58476d1ce4e5b9U, 0x94d049bb133111ebU})
    bits = (bits ^ (bits >> 31)) * factor;
  return bits ^ (bits >> 31);
}

/// Every address has a value, which is `T{}` at first. Equal neighbours form one piece.
template <typename T> class RangeMap {
public:
  [[nodiscard]] const T &at(int64_t address) const { return find(address)->second; }
  [[nodiscard]] Range pieceAt(int64_t address) const { return extent(find(address)); }
  [[nodiscard]] std::size_t pieces() const { return starts.size(); }
  /// A hash of all its values, however they came about.
  [[nodiscard]] std::uint64_t fingerprint() const { return sum; }

  /// Calls `look(part, value)` for each piece's part of `range`, in order.
  template <typename Look> void visit(Range range, const Look &look) const {
    if (range.empty())
      return;
    for (auto piece = find(range.begin); piece != starts.end() && piece->first < range.end; ++piece)
      look(extent(piece) & range, piece->second);
  }

  /// Likewise, and `change` may change the value.
  template <typename Change> void edit(Range range, const Change &change) {
    while (!range.empty()) {
      const auto piece = find(range.begin);
      const Range part = extent(piece) & range;
      T value = piece->second;
      change(part, value);
      if (!(value == piece->second))
        assign(part, value);
      range.begin = part.end;
    }
  }

  void assign(Range range, const T &value) {
    if (range.empty())
      return;
    auto [after, isNew] = starts.try_emplace(range.end, at(range.end));
    sum += isNew ? hash(after) : 0;
    if (after->second == value)
      ++after;
    for (auto piece = starts.lower_bound(range.begin); piece != after; piece = starts.erase(piece))
      sum -= hash(piece);
    if (!(std::prev(after)->second == value))
      sum += hash(starts.emplace_hint(after, range.begin, value));
  }

private:
  using Piece = typename std::map<int64_t, T>::const_iterator;

  static std::uint64_t hash(Piece piece) {
    return scramble(scramble(piece->first) + std::hash<T>()(piece->second));
  }
  [[nodiscard]] Piece find(int64_t address) const { return std::prev(starts.upper_bound(address)); }
  [[nodiscard]] Range extent(Piece piece) const {
    const auto next = std::next(piece);
    return {piece->first, next == starts.end() ? std::numeric_limits<int64_t>::max() : next->first};
  }

  std::map<int64_t, T> starts{{std::numeric_limits<int64_t>::min(), T{}}};
  std::uint64_t sum = 0;
};

} // namespace quern::runtime::mpi
