// Rows that are cut from one block lie at even distances, and can be treated as one array.
#pragma once

#include <cstdint>

namespace quern::runtime {

/// The bytes from each of `count` addresses to the next, or 0 unless those are equal and positive.
inline std::int64_t pitchOf(const std::int64_t *rows, std::int64_t count) {
  constexpr std::uint64_t Farthest = std::uint64_t{1} << 40;
  const auto after = [&](std::int64_t i) {
    return static_cast<std::uint64_t>(rows[i + 1]) - rows[i];
  };
  const std::uint64_t pitch = count > 1 ? after(0) : 0;
  std::uint64_t differences = 0;
  for (std::int64_t i = 1; i + 1 < count; ++i)
    differences |= after(i) ^ pitch;
  return differences == 0 && pitch < Farthest ? static_cast<std::int64_t>(pitch) : 0;
}

} // namespace quern::runtime
