#include "nest.h"

#include "machine.h"

#include <algorithm>

namespace quern::runtime {

using std::int64_t;

namespace {

/// In whole cache lines.
int64_t sizeOf(int64_t bytes, int64_t copies) {
  // More than can be had, and small enough that sums and multiples of sizes do not overflow.
  constexpr int64_t TooManyBytes = int64_t{1} << 38;
  copies = std::max<int64_t>(copies, 1);
  return (std::clamp<int64_t>(bytes, 0, TooManyBytes / copies) * copies + CacheLine - 1) &
         -CacheLine;
}

} // namespace

Areas Nest::place(Areas next, Addresses &addresses) const {
  for (int64_t i = 0; i < count; ++i) {
    const Argument &argument = arguments[i];
    if (argument.sharing == Sharing::Shared || argument.sharing == Sharing::Value) {
      addresses[i + 2] = argument.address;
      continue;
    }
    if (argument.sharing == Sharing::Lines) {
      addresses[i + 2] = next.temporary;
      next.temporary += sizeOf(arguments[i - 1].bytes, cuts * cutRows * argument.bytes);
      continue;
    }
    int64_t &area = argument.sharing == Sharing::Temporary ? next.temporary
                    : argument.sharing == Sharing::Partial ? next.ofTile
                                                           : next.ofThread;
    const bool isWindow = argument.sharing == Sharing::Window;
    addresses[i + 2] = area - (isWindow ? 0 : argument.offset);
    const Argument *lines = linesOf(i);
    const int64_t rows = lines != nullptr ? (windowRows * lines->bytes) + chainRows : windowRows;
    area += sizeOf(argument.bytes, isWindow ? rows : 1);
  }
  return next;
}

void Nest::place(int member, int64_t slot, Addresses &addresses) const {
  place({starts.temporary, starts.ofThread + (member * sizes.ofThread),
         starts.ofTile + (slot * sizes.ofTile)},
        addresses);
}

bool Nest::offer(const Tile &tile, bool mustRun, Addresses &addresses) const {
  int64_t answer = mustRun ? 1 : 0;
  addresses[0] = reinterpret_cast<int64_t>(&tile);
  addresses[1] = reinterpret_cast<int64_t>(&answer);
  callBody(body, addresses, count + 2);
  return answer >= 0;
}

void Nest::mergeSlot(int64_t slot) const {
  const Tile none{};
  Addresses addresses; // NOLINT(*-member-init): clearing it all would cost more than the call.
  place(0, slot, addresses);
  addresses[0] = addresses[1] = reinterpret_cast<int64_t>(&none);
  callBody(merge, addresses, count + 2);
}

} // namespace quern::runtime
