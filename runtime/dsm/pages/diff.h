// The bytes in which a page differs from its twin. Ranks that write different bytes of one page,
// however close, each send only their own.
#pragma once

#include "../memory/space.h"

#include <array>

namespace quern::runtime::dsm {

struct Diff {
  static constexpr int64_t LineBytes = 64;
  static constexpr int64_t PageLines = PageBytes / LineBytes;

  struct Line {
    /// A bit for each byte that has changed.
    std::uint64_t mask;
    std::array<std::uint64_t, LineBytes / 8> words;
  };

  int64_t page;
  /// A bit for each line that has.
  std::uint64_t changed;
  /// Only those are stored.
  std::array<Line, PageLines> lines;

  [[nodiscard]] int64_t bytes() const {
    return int64_t{sizeof(Diff)} - (int64_t{sizeof(Line)} * __builtin_popcountll(~changed));
  }

  void find(const char *now, const char *before);
  /// If `isInUse`, threads may meanwhile write the other bytes.
  void applyTo(char *copy, bool isInUse) const;
};

} // namespace quern::runtime::dsm
