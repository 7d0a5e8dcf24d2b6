#include "diff.h"

#include <emmintrin.h>

namespace quern::runtime::dsm {
namespace {

using std::uint64_t;

/// Each bit of the index becomes a byte.
constexpr std::array<uint64_t, 256> Widened = [] {
  std::array<uint64_t, 256> masks{};
  for (unsigned bits = 0; bits < masks.size(); ++bits)
    for (unsigned bit = 0; bit < 8; ++bit)
      masks[bits] |= uint64_t{(bits >> bit) & 1U} * 0xff << (8 * bit);
  return masks;
}();

void mergeAtomically(uint64_t &place, uint64_t value, uint64_t mask) {
  if (mask == ~uint64_t{0})
    __atomic_store_n(&place, value, __ATOMIC_RELAXED);
  else if (mask != 0)
    __atomic_fetch_xor(&place, (__atomic_load_n(&place, __ATOMIC_RELAXED) ^ value) & mask,
                       __ATOMIC_RELAXED);
}

} // namespace

void Diff::find(const char *now, const char *before) {
  const auto *fresh = reinterpret_cast<const __m128i *>(now);
  const auto *old = reinterpret_cast<const __m128i *>(before);
  uint64_t found = 0;
  Line *next = lines.data();
  for (unsigned line = 0; line < PageLines; ++line) {
    uint64_t same = 0;
    for (unsigned part = 0; part < LineBytes / sizeof *old; ++part) {
      // It is read once, since a thread may be writing it.
      __m128i bytes = _mm_loadu_si128(fresh++);
      asm("" : "+x"(bytes));
      _mm_storeu_si128(reinterpret_cast<__m128i *>(next->words.data()) + part, bytes);
      same |=
          static_cast<uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_loadu_si128(old++))))
          << (sizeof *old * part);
    }
    if (~same != 0) {
      next++->mask = ~same;
      found |= uint64_t{1} << line;
    }
  }
  changed = found;
}

void Diff::applyTo(char *copy, bool isInUse) const {
  const Line *line = lines.data();
  for (uint64_t left = changed; left != 0; left &= left - 1, ++line) {
    auto *const places = reinterpret_cast<uint64_t *>(copy + (LineBytes * __builtin_ctzll(left)));
    for (unsigned word = 0; word < line->words.size(); ++word) {
      const uint64_t mask = Widened[(line->mask >> (8 * word)) & 0xffU];
      if (isInUse)
        mergeAtomically(places[word], line->words[word], mask);
      else
        places[word] ^= (places[word] ^ line->words[word]) & mask;
    }
  }
}

} // namespace quern::runtime::dsm
