#include "regions.h"

#include <cstdlib>

namespace quern::runtime::mpi {
namespace {

/// A gap this short costs less to send than to skip.
constexpr int64_t ShortGap = 64;

Range subscripts(const Span &span, Range iterations) {
  const int64_t last = iterations.end - 1;
  return {span.low + std::min(span.lowSlope * iterations.begin, span.lowSlope * last),
          span.high + std::max(span.highSlope * iterations.begin, span.highSlope * last) + 1};
}

/// Whether each iteration starts no later than just past its neighbour.
bool leavesNoGaps(const Span &span) {
  return span.lowSlope == span.highSlope && std::abs(span.lowSlope) <= span.high - span.low + 1;
}

/// Repeats `run` for each subscript of the spans from `first` to before `last`.
void repeat(Range run, const Span *first, const Span *last, Range iterations, Range hull,
            Ranges &ranges) {
  if (first == last) {
    if (!(run & hull).empty())
      ranges.push_back(run & hull);
    return;
  }
  const Span &span = *--last;
  const Range range = subscripts(span, iterations);
  for (int64_t i = range.begin; i < range.end; ++i)
    repeat({run.begin + (i * span.stride), run.end + (i * span.stride)}, first, last, iterations,
           hull, ranges);
}

} // namespace

bool Region::moves() const {
  return std::any_of(spans.begin(), spans.end(), [](const Span &span) { return span.moves(); });
}

bool Region::add(Range iterations, Ranges &ranges) const {
  if (spans.empty()) {
    ranges.push_back(hull);
    return false;
  }
  int moving = 0;
  bool isFilled = use == Use::Fills;
  // Bounds that ignore the loop's branches may be far too wide.
  double elements = 1;
  for (const Span &span : spans) {
    const Range range = subscripts(span, iterations);
    if (range.empty())
      return true;
    elements *= static_cast<double>(range.size());
    moving += span.moves() ? 1 : 0;
    isFilled = isFilled && leavesNoGaps(span) && moving <= 1;
  }
  if (elements > static_cast<double>(hull.size())) {
    ranges.push_back(hull);
    return false;
  }

  // One run covers the dimensions up to the last that the iterations divide.
  Range run{address, address + spans.front().stride};
  const Span *span = spans.data();
  const Span *const end = span + spans.size();
  for (; span != end; moving -= span->moves() ? 1 : 0, ++span) {
    const Range range = subscripts(*span, iterations);
    const int64_t gap = range.size() > 1 ? span->stride - run.size() : 0;
    const bool isDivided =
        std::any_of(spans.data(), span, [](const Span &inner) { return inner.moves(); });
    if (moving == 0 && gap > (isDivided ? 0 : ShortGap))
      break;
    isFilled = isFilled && gap <= 0;
    run = {run.begin + (range.begin * span->stride), run.end + ((range.end - 1) * span->stride)};
  }
  repeat(run, span, end, iterations, hull, ranges);
  return isFilled;
}

int64_t Region::middle(int64_t iteration) const {
  int64_t place = address;
  for (const Span &span : spans) {
    const Range range = subscripts(span, {iteration, iteration + 1});
    place += (range.begin + ((range.size() - 1) / 2)) * span.stride;
  }
  return std::clamp(place, hull.begin, hull.end - 1);
}

} // namespace quern::runtime::mpi
