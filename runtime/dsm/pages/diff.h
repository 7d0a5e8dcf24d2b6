// The bytes in which a page differs from its twin. Ranks that write different bytes of one page,
// however close, each send only their own.
#pragma once

#include "../memory/space.h"

#include <array>

namespace quern::runtime::dsm {

inline constexpr int PageWords = PageBytes / 8;

struct Diff {
  int64_t page;
  int64_t count;
  /// For each word, a bit for each byte that has changed.
  std::array<std::uint8_t, PageWords> masks;
  /// Those with a mask. Only the first `count` are stored.
  std::array<std::uint64_t, PageWords> words;

  [[nodiscard]] int64_t bytes() const { return int64_t{sizeof(Diff)} - (8 * (PageWords - count)); }

  void find(const char *now, const char *before);
  /// Other threads may meanwhile write the other bytes.
  void applyTo(char *copy) const;
};

} // namespace quern::runtime::dsm
