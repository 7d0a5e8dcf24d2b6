#include "diff.h"

#include <cstring>
#include <emmintrin.h>

namespace quern::runtime::dsm {
namespace {

using std::uint64_t;

/// Each bit becomes a byte.
uint64_t widen(std::uint8_t mask) {
  constexpr uint64_t Ones = 0x0101010101010101;
  const uint64_t bits = (mask * Ones) & 0x8040201008040201;
  return (((bits + (0x7f * Ones)) >> 7U) & Ones) * 0xff;
}

} // namespace

void Diff::find(const char *now, const char *before) {
  int64_t found = 0;
  for (int64_t word = 0; word < PageWords; word += 2) {
    // It is read once, since a thread may be writing it.
    __m128i pair = _mm_loadu_si128(reinterpret_cast<const __m128i *>(now + (8 * word)));
    asm("" : "+x"(pair));
    const __m128i old = _mm_loadu_si128(reinterpret_cast<const __m128i *>(before + (8 * word)));
    const auto changed = static_cast<std::uint16_t>(~_mm_movemask_epi8(_mm_cmpeq_epi8(pair, old)));
    std::memcpy(&masks[word], &changed, sizeof changed);
    if ((changed & 0xffU) != 0)
      words[found++] = _mm_cvtsi128_si64(pair);
    if (changed > 0xff)
      words[found++] = _mm_cvtsi128_si64(_mm_unpackhi_epi64(pair, pair));
  }
  count = found;
}

void Diff::applyTo(char *copy) const {
  auto *const places = reinterpret_cast<uint64_t *>(copy);
  for (int64_t word = 0, done = 0; done < count; ++word) {
    if (masks[word] == 0)
      continue;
    const uint64_t value = words[done++];
    if (masks[word] == 0xff) {
      __atomic_store_n(&places[word], value, __ATOMIC_RELAXED);
      continue;
    }
    const uint64_t mask = widen(masks[word]);
    uint64_t old = __atomic_load_n(&places[word], __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&places[word], &old, (old & ~mask) | (value & mask), true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      continue;
  }
}

} // namespace quern::runtime::dsm
