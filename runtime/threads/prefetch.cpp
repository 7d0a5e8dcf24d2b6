// Standard Fortran has no way to ask for memory without waiting for it.
#include "../quern_runtime.h"

#include "machine.h"
#include "pages.h"

#include <algorithm>
#include <cstdlib>

namespace quern::runtime {

using std::int64_t;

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

void quern_fetch_ahead_(const int64_t *first, const int64_t *last, const int64_t *pitch) {
  constexpr int64_t LinesAhead = 10;
  // A stencil reaches a little further.
  constexpr int64_t Margin = 16;
  const int64_t ahead = LinesAhead * *pitch;
  for (int64_t address = (*first + ahead - Margin) & -CacheLine; address < *last + ahead + Margin;
       address += CacheLine)
    __builtin_prefetch(toPointer(address));
}

} // namespace quern::runtime
