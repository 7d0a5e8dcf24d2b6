// The user's choices that bear on the plan.
#pragma once

#include "ir/source.h"

#include <cstdint>
#include <limits>
#include <optional>

namespace quern::plan {

enum class FpMode : std::uint8_t {
  Strict,       ///< No floating-point operation is regrouped.
  Reproducible, ///< Double-precision sums and products are regrouped, in fixed blocks.
  Fast,         ///< So are single-precision ones.
};

enum class Target : std::uint8_t { Threads, Mpi, Dsm };

enum class LaneMode : std::uint8_t {
  Off,
  On,     ///< Where they pay.
  Always, ///< Wherever they are legal.
};

struct Options {
  /// By default Threads.
  std::optional<Target> target;
  /// By default Fast for a file compiled with fast-math, and Reproducible for any other.
  std::optional<FpMode> fp;
  /// The least work, in operations, for which a loop runs in parallel. 0 takes every legal loop.
  std::optional<std::int64_t> minWork;
  /// Each thread of a loop has a flag that says that it is done, in place of one counter for all.
  std::optional<bool> joinsByFlags;
  /// Whether to make chains and time tiles. By default it does.
  std::optional<bool> localizes;
  /// Whether time loops of short loops run in lockstep. By default they do.
  std::optional<bool> usesLockstep;
  /// Whether iterations run as the lanes of vectors. By default On.
  std::optional<LaneMode> lanes;

  /// The least size of a real number whose sums may be regrouped.
  [[nodiscard]] std::int64_t regroupedBytes(const ir::Source &source) const {
    const FpMode mode = fp.value_or(source.fastMath ? FpMode::Fast : FpMode::Reproducible);
    return mode == FpMode::Fast           ? 1
           : mode == FpMode::Reproducible ? 8
                                          : std::numeric_limits<int>::max();
  }
};

} // namespace quern::plan
