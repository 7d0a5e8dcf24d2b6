// Runs a nest: finds the memory that all its phases need, and then runs them.
#include "../quern_runtime.h"

#include "../profile/timers.h"
#include "blas.h"
#include "chain.h"
#include "grid.h"
#include "lockstep.h"
#include "pages.h"
#include "pipeline.h"
#include "seams.h"
#include "team.h"

namespace quern::runtime {
namespace {

using std::int64_t;

/// Keeps the arithmetic on coordinates from overflowing.
bool isInRange(const Phase &phase) {
  constexpr int64_t Farthest = int64_t{1} << 40;
  return std::all_of(phase.axes, phase.axes + phase.rank, [](const Axis &axis) {
    return std::max(axis.first, axis.last) < Farthest &&
           std::min(axis.first, axis.last) > -Farthest;
  });
}

int64_t workOf(const Phase *phases, int64_t count) {
  const auto lighter = [](const Phase &a, const Phase &b) { return a.work < b.work; };
  return std::max_element(phases, phases + count, lighter)->work;
}

} // namespace

int64_t quern_tile_(Body body, Body merge, const int64_t *phaseCount, const Phase *phases,
                    const int64_t *flags, const int64_t *count, const Argument *arguments) {
  if (*count > MaxArguments || !std::all_of(phases, phases + *phaseCount, isInRange) ||
      (phases->stages != 0 && !suitsLockstep(*phases, *flags)))
    return 0;
  const profile::Timer<profile::Run> timer(body);
  const SerialBlas serial((*flags & CallsBlas) != 0);
  // A thread that is not running would hold up all the rows after its own.
  const int available =
      (*flags & Forced) != 0 ? availableThreads() : threadsWorth(workOf(phases, *phaseCount));
  const int running = available > 1 ? runningThreads() : 1;
  const int threads = (*flags & Forced) != 0 ? available : running;

  Nest nest{body, merge, arguments, *count, *flags, threads, threads > running};
  int64_t ownBytes = 0;
  int64_t slots = 0;
  for (const Phase *phase = phases; phase != phases + *phaseCount; ++phase) {
    if (phase->isChain != 0) {
      const Seams seams(*phase, *flags, threads);
      nest.windowRows = std::max(nest.windowRows, seams.windowRows());
      nest.chainRows = std::max(nest.chainRows, seams.chainRows());
      nest.cutRows = std::max(nest.cutRows, seams.cutRows());
      nest.cuts = std::max(nest.cuts, seams.ranges() + 1);
      slots = std::max(slots, 2 * seams.ranges() * seams.mostTiles());
    } else if (phase->stages != 0) {
      ownBytes = lockstepBytes(*phase, threads);
    } else {
      const Grid grid(*phase, *flags, threads);
      ownBytes = std::max(ownBytes, grid.rows() * BytesPerRow);
      slots = std::max(slots, grid.rows() * grid.steps());
    }
  }
  Addresses unused{};
  nest.sizes = nest.place({}, unused);
  const int64_t ofThreads = nest.sizes.ofThread * available;
  const int64_t buffers = nest.sizes.temporary + ofThreads + (nest.sizes.ofTile * slots);
  const Lease memory(buffers + ownBytes);
  if (!memory)
    return 0;
  const auto start = reinterpret_cast<int64_t>(memory.data());
  nest.starts = {start, start + nest.sizes.temporary, start + nest.sizes.temporary + ofThreads};
  if (!rulesOutExit(nest, phases, *phaseCount))
    return 0;
  for (int64_t i = 0; i < *phaseCount && phases[i].role == PhaseRole::Plain; ++i) {
    if (phases[i].isChain != 0)
      runChain(nest, phases[i], i + 1);
    else if (phases[i].stages != 0)
      runLockstep(nest, phases[i], memory.data() + buffers);
    else
      runPipeline(nest, phases[i], i + 1, memory.data() + buffers);
  }
  return 1;
}

} // namespace quern::runtime
