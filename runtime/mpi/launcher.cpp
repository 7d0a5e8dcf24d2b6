// What the launcher of a distributed loop calls.
#include "launch.h"

#include "../threads/loop.h"

namespace quern::runtime {

using std::int64_t;

bool mpi::Launch::isOrdered(AxisFlag coordinate) const {
  return std::any_of(phases.begin(), phases.end(), [&](const Phase &phase) {
    return std::any_of(phase.axes, phase.axes + phase.rank, [&](const Axis &axis) {
      return (axis.flags & coordinate) != 0 && (axis.flags & Independent) == 0;
    });
  });
}

Cuts mpi::Launch::cutsAlong(AxisFlag coordinate) const {
  if ((shape.flags & FixedCuts) != 0 && coordinate == Divided && phases.empty())
    return chooseCuts(shape, 1);
  int64_t grain = coordinate == Divided ? leastGrain(shape) : 1;
  for (const Phase &phase : phases)
    for (const Axis *axis = phase.axes; axis != phase.axes + phase.rank; ++axis)
      grain = (axis->flags & coordinate) != 0 ? std::max(grain, axis->grain) : grain;
  const int64_t points = coordinate == Divided ? shape.trips : breadth;
  return {points, grain, divideUp(points, grain)};
}

void quern_uses_(const Use *use, const int64_t *address, const int64_t *first,
                 const int64_t *last) {
  mpi::Footprint *const said = mpi::footprintInHand();
  if (said == nullptr)
    return;
  said->regions.push_back({*address, {*address + *first, *address + *last + 1}, *use, {}});
  if (*use == Use::Follows)
    said->pointers.push_back(said->regions.back().hull);
}

void quern_within_(const int64_t *stride, const int64_t *low, const int64_t *lowSlope,
                   const int64_t *high, const int64_t *highSlope) {
  if (mpi::Footprint *const said = mpi::footprintInHand())
    said->regions.back().spans.push_back({*stride, *low, *high, {*lowSlope, 0}, {*highSlope, 0}});
}

void quern_across_(const int64_t *lowSlope, const int64_t *highSlope, const int64_t *least,
                   const int64_t *most) {
  mpi::Footprint *const said = mpi::footprintInHand();
  if (said == nullptr)
    return;
  mpi::Span &span = said->regions.back().spans.back();
  span.lowSlope[1] = *lowSlope;
  span.highSlope[1] = *highSlope;
  span.limits = {*least, *most + 1};
}

void quern_through_(const int64_t *source, const int64_t *factor, const int64_t *isGather) {
  mpi::Footprint *const said = mpi::footprintInHand();
  if (said == nullptr)
    return;
  mpi::Span &span = said->regions.back().spans.back();
  span.source = *source;
  span.factor = *factor;
  span.isGather = *isGather;
}

int64_t quern_spread_(Body body, Body merge, const int64_t *trips, const double *work,
                      const int64_t *flags, const int64_t *count, const Argument *arguments,
                      const double *leastWork) {
  mpi::Launch loop{body, merge, arguments, *count,
                   measure(*trips, *work, *flags, arguments, *count)};
  loop.leastWork = *leastWork;
  // Where a loop runs must not decide whether its sums are regrouped.
  const auto runHere = [&] {
    return *work >= *leastWork || (*flags & FixedCuts) != 0
               ? quern_run_(body, merge, trips, work, flags, count, arguments)
               : 0;
  };
  return mpi::spread(loop, std::cref(runHere));
}

int64_t quern_spread_tiles_(Body body, Body merge, const int64_t *phaseCount, const Phase *phases,
                            const int64_t *flags, const int64_t *count, const Argument *arguments,
                            const int64_t *domain, const double *work) {
  mpi::Launch nest{body,
                   merge,
                   arguments,
                   *count,
                   measure(domain[1], *work, *flags, arguments, *count),
                   {phases, phases + *phaseCount},
                   {domain[0], domain[2]},
                   domain[3]};
  const auto runHere = [&] {
    return quern_tile_(body, merge, phaseCount, phases, flags, count, arguments);
  };
  return mpi::spread(nest, std::cref(runHere));
}

} // namespace quern::runtime
