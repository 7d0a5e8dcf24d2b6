// How a launcher says what its loop uses.
#include "launch.h"

namespace quern::runtime {

using std::int64_t;

void quern_uses_(const Use *use, const int64_t *address, const int64_t *first,
                 const int64_t *last) {
  mpi::Footprint *const said = mpi::footprintInHand();
  if (said == nullptr)
    return;
  said->regions.push_back({*address, {*address + *first, *address + *last + 1}, *use, {}});
  if (*use == Use::Follows)
    said->pointers.push_back(*address + *first);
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

} // namespace quern::runtime
