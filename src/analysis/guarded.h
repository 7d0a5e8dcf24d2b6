// Where an analysis that gives up is caught.
#pragma once

#include "analysis/obstacle.h"
#include "analysis/symbolic/sets.h"

namespace quern::analysis {

/// What `compute` returns, or else what `fallback` makes of the Obstacle that stopped it.
template <typename Result, typename Compute, typename Fallback>
Result guarded(const Compute &compute, const Fallback &fallback) {
  try {
    return compute();
  } catch (const Obstacle &obstacle) {
    return fallback(obstacle);
  } catch (const TooComplex &) {
    return fallback(Obstacle{});
  } catch (const isl::exception &) {
    return fallback(Obstacle{});
  }
}

} // namespace quern::analysis
