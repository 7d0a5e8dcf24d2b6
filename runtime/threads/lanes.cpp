// What code that runs iterations as the lanes of vectors calls.
#include "../quern_runtime.h"

#include "pages.h"

#include <cstring>

namespace quern::runtime {
namespace {

/// With a constant size, each copy is one move.
template <std::int64_t Size>
void fill(char *to, const char *from, std::int64_t bytes, std::int64_t lanes) {
  for (std::int64_t done = 0; done + Size <= bytes; done += Size)
    for (std::int64_t lane = 0; lane < lanes; ++lane, to += Size)
      std::memcpy(to, from + done, Size);
}

} // namespace

std::int64_t quern_lane_memory_(const std::int64_t *bytes) {
  constexpr std::int64_t MostBytes = std::int64_t{64} << 20;
  if (*bytes > MostBytes)
    return 0;
  // The pages go back to the thread's cache, and stay mapped there.
  const Lease memory(*bytes);
  return memory ? reinterpret_cast<std::int64_t>(memory.data()) : 0;
}

void quern_fill_lanes_(const std::int64_t *to, const std::int64_t *from, const std::int64_t *bytes,
                       const std::int64_t *size, const std::int64_t *lanes) {
  (*size == 8 ? fill<8> : fill<4>)(toPointer(*to), toPointer(*from), *bytes, *lanes);
}

std::int64_t quern_minus_one_() { return -1; }

} // namespace quern::runtime
