// Decides where a loop is cut into chunks. It is all arithmetic on integers, so that neither the
// machine nor the rounding mode has a say.
#pragma once

#include <cstdint>

namespace quern::runtime {

/// The team for which cuts are made when the real one may have no say.
inline constexpr int AssumedThreads = 4;

/// For a positive `b`.
inline std::int64_t divideUp(std::int64_t a, std::int64_t b) {
  return (a / b) + (a % b > 0 ? 1 : 0);
}
inline std::int64_t roundUp(std::int64_t a, std::int64_t b) { return divideUp(a, b) * b; }

struct LoopShape {
  /// At least 1.
  std::int64_t trips = 1;
  /// In rough operations, of which a processor does 2 to 10 in a nanosecond.
  std::int64_t work = 0;
  /// LoopFlags.
  std::int64_t flags = 0;
  /// The sizes of the buffers that each thread copies, each chunk fills, and each iteration fills.
  std::int64_t copiedBytes = 0;
  std::int64_t partialBytes = 0;
  std::int64_t termBytes = 0;
  /// What one thread copies before the others start.
  std::int64_t savedBytes = 0;
  bool keepsOutput = false;
};

/// Chunks of nearly equal length, none empty. They run in rounds, with a merge after each.
struct Cuts {
  std::int64_t trips = 1;
  /// Chunks start at multiples of this.
  std::int64_t grain = 1;
  std::int64_t chunks = 1;
  std::int64_t chunksPerRound = 1;

  /// The first iteration of a chunk; `trips` for the one after the last.
  [[nodiscard]] std::int64_t begin(std::int64_t chunk) const;
  /// No chunk has more iterations.
  [[nodiscard]] std::int64_t longest() const;
};

/// Whether the loop is Forced, or two chunks would save more than their buffers cost.
bool paysForBuffers(const LoopShape &loop);

/// What the flags require the starts of chunks to be multiples of.
std::int64_t leastGrain(const LoopShape &loop);

/// With FixedCuts, the result does not depend on `threads`.
Cuts chooseCuts(const LoopShape &loop, int threads);

} // namespace quern::runtime
