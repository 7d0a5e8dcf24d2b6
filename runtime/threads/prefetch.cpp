// Standard Fortran has no way to ask for memory without waiting for it.
#include "../quern_runtime.h"

#include "machine.h"
#include "pages.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace quern::runtime {

using std::int64_t;

namespace {

/// The processor looks for a stride in the addresses of each instruction, and runs ahead along it.
/// So each array gets a copy of this code, and each cache line of its strip an instruction.
template <int64_t LinesAhead> void fetchAhead(int64_t first, int64_t last, int64_t pitch) {
  constexpr int MostUnrolled = 16;
  // A stencil reaches a little further.
  constexpr int64_t Margin = 8;
  const int64_t begin = first + (LinesAhead * pitch) - Margin;
  const int64_t length = last - first + (2 * Margin);
#pragma GCC unroll 16
  for (int64_t line = 0; line < MostUnrolled; ++line)
    if (line * CacheLine < length)
      __builtin_prefetch(toPointer(begin + (line * CacheLine)));
  __builtin_prefetch(toPointer(begin + length));
}

} // namespace

void quern_prefetch_(const int64_t *corner, const int64_t *below, const int64_t *height,
                     const int64_t *beside, const int64_t *width) {
  struct Side {
    int64_t step;
    int64_t count;
  };
  Side inner{*below - *corner, *height};
  Side outer{*beside - *corner, *width};
  if (inner.step == 0 || (outer.step != 0 && std::abs(outer.step) < std::abs(inner.step)))
    std::swap(inner, outer);
  const int64_t length = std::abs(inner.step) * (inner.count - 1);
  const int64_t stride = std::max<int64_t>(std::abs(inner.step), CacheLine);
  for (int64_t line = 0; line < (outer.step != 0 ? outer.count : 1); ++line) {
    const int64_t first = *corner + (line * outer.step) - (inner.step < 0 ? length : 0);
    // Into the second-level cache: the first is full of panels.
    for (int64_t address = first & -CacheLine; address <= first + length; address += stride)
      __builtin_prefetch(toPointer(address), 0, 2);
  }
}

void quern_fetch_ahead_(const int64_t *first, const int64_t *last, const int64_t *pitch,
                        const int64_t *number) {
  static constexpr std::array Fetchers{fetchAhead<10>, fetchAhead<11>, fetchAhead<9>,
                                       fetchAhead<12>, fetchAhead<8>,  fetchAhead<13>,
                                       fetchAhead<7>,  fetchAhead<14>};
  Fetchers[*number % Fetchers.size()](*first, *last, *pitch);
}

} // namespace quern::runtime
