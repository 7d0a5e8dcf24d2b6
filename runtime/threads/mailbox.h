// Hands the description of a loop to the helpers at the cost of few cache misses.
//
// A launcher writes its tables anew each time, so a helper that read them there would miss on each
// line, one after the other. Each loop therefore has a slot, in which only what has changed is
// written. The scalars that do change travel beside the announcement, which helpers are polling.
#pragma once

#include "../quern_runtime.h"
#include "machine.h"

#include <array>
#include <cstring>

namespace quern::runtime {

/// Leaves its cache line shared if it has the value already. `T` has no padding.
template <typename T> void update(T &place, const T &value) {
  if (std::memcmp(&place, &value, sizeof(T)) != 0) // NOLINT(*-suspicious-memory-comparison)
    place = value;
}

using FreshValues = std::array<std::int64_t, CacheLine / 8>;

/// One whose bytes are all 0 is empty.
class Mailbox {
public:
  static constexpr int MostArguments = 48;

  struct alignas(CacheLine) Slot {
    /// For the caller's own description.
    alignas(CacheLine) std::array<char, std::size_t{3} * CacheLine> header;
    std::array<Argument, MostArguments> arguments;
    std::array<std::int64_t, MostArguments> values;
    /// The leader's alone: whose it is, and a bit for each value that has been seen to change.
    alignas(CacheLine) Body body;
    std::uint64_t changing;
  };

  /// The slot of `body`, with arguments that stand for the given ones. Null if they are too many.
  Slot *post(Body body, const Argument *arguments, std::int64_t count, FreshValues &fresh);

private:
  std::array<Slot, 127> slots;
};

} // namespace quern::runtime
