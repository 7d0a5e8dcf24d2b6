#include "regions.h"

#include "../threads/machine.h"
#include "../threads/pages.h"
#include "../threads/pitch.h"
#include "rows.h"

#include <cstdlib>

namespace quern::runtime::mpi {
namespace {

/// A gap this short costs less to send than to skip.
constexpr int64_t ShortGap = 64;

/// What one block uses of one dimension.
struct Side {
  int64_t stride;
  Range subscripts;
  /// A bit for each coordinate that it moves along, and of which the block has only a part.
  unsigned cutBy;
};

Range subscripts(const Span &span, const Block &block) {
  Range range{span.low, span.high + 1};
  for (const int i : {0, 1}) {
    const int64_t last = block[i].end - 1;
    range.begin += std::min(span.lowSlope[i] * block[i].begin, span.lowSlope[i] * last);
    range.end += std::max(span.highSlope[i] * block[i].begin, span.highSlope[i] * last);
  }
  return range;
}

/// Whether the points of any block leave no gaps between their own boxes.
bool isSolid(const Region &region) {
  std::array<int, 2> moved{};
  for (const Span &span : region.spans) {
    if (span.stride == 0)
      continue;
    if (span.lowSlope != span.highSlope || span.factor != 0 ||
        (span.movesAlong(0) && span.movesAlong(1)))
      return false;
    for (const int i : {0, 1})
      if (span.movesAlong(i) &&
          (++moved[i] > 1 || std::abs(span.lowSlope[i]) > span.high - span.low + 1))
        return false;
  }
  return true;
}

/// Repeats `run` for each subscript of the sides from `first` to before `last`.
void repeat(Range run, const Side *first, const Side *last, Range hull, Ranges &ranges) {
  if (first == last) {
    if (!(run & hull).empty())
      ranges.push_back(run & hull);
    return;
  }
  const Side &side = *--last;
  for (int64_t i = side.subscripts.begin; i < side.subscripts.end; ++i)
    repeat({run.begin + (i * side.stride), run.end + (i * side.stride)}, first, last, hull, ranges);
}

/// Adds a box, and maybe some gaps in it. Returns whether it has added none.
bool addBox(const Region &region, const std::vector<Side> &sides, Ranges &ranges) {
  // Bounds that ignore the loop's branches may be far too wide.
  double elements = 1;
  for (const Side &side : sides) {
    if (side.subscripts.empty())
      return true;
    elements *= static_cast<double>(side.subscripts.size());
  }
  if (elements > static_cast<double>(region.hull.size())) {
    ranges.push_back(region.hull);
    return false;
  }

  // One run covers the dimensions up to the last that is cut, unless its gaps are other blocks'.
  Range run{region.address, region.address + sides.front().stride};
  const Side *side = sides.data();
  const Side *const end = side + sides.size();
  bool isExact = true;
  for (unsigned inner = 0; side != end; inner |= side++->cutBy) {
    unsigned outer = 0;
    std::for_each(side, end, [&](const Side &later) { outer |= later.cutBy; });
    const Range range = side->subscripts;
    const int64_t gap = range.size() > 1 ? side->stride - run.size() : 0;
    if ((inner & ~outer) != 0 ? gap > 0 : outer == 0 && gap > ShortGap)
      break;
    isExact = isExact && gap <= 0;
    run = {run.begin + (range.begin * side->stride), run.end + ((range.end - 1) * side->stride)};
  }
  repeat(run, side, end, region.hull, ranges);
  return isExact;
}

/// Adds what `block` may use. Returns whether it is sure to write all of that.
bool add(const Region &region, const Footprint &footprint, const Block &block, Ranges &ranges) {
  const auto addHull = [&] {
    ranges.push_back(region.hull);
    return false;
  };
  if (region.spans.empty())
    return addHull();
  unsigned cut = 0;
  for (const int i : {0, 1})
    cut |= block[i] == footprint.domain[i] ? 0 : 1U << i;
  // The whole of a loop takes its arrays in runs as long as its parts do.
  const bool isWhole = cut == 0;
  cut |= isWhole ? 1 : 0;
  std::vector<Side> sides;
  const Span *indirect = nullptr;
  for (const Span &span : region.spans) {
    if (span.stride == 0) {
      if ((subscripts(span, block) & span.limits).empty())
        return true;
      continue;
    }
    const unsigned moves = (span.movesAlong(0) ? 1U : 0) | (span.movesAlong(1) ? 2U : 0);
    indirect = span.factor != 0 ? &span : indirect;
    sides.push_back(
        {span.stride, subscripts(span, block) & span.limits, span.factor != 0 ? cut : moves & cut});
  }
  if (indirect == nullptr)
    return addBox(region, sides, ranges) && region.use == Use::Fills && isSolid(region);

  const Region &source = footprint.regions[indirect->source];
  if (isWhole || source.hull.empty())
    return addHull();
  Ranges bytes;
  add(source, footprint, block, bytes);
  normalize(bytes, Everything.end / 2);
  if (bytes.empty())
    return false;
  const Ranges *values = footprint.valuesIn(source, bytes.front());
  if (values == nullptr)
    return addHull();
  Range &chosen = sides[indirect - region.spans.data()].subscripts;
  const Range own = chosen;
  const Ranges all{{values->front().begin, values->back().end}};
  for (const Range some : indirect->isGather != 0 ? *values : all) {
    const int64_t first = indirect->factor * some.begin;
    const int64_t last = indirect->factor * (some.end - 1);
    chosen = {own.begin + std::min(first, last), own.end + std::max(first, last)};
    addBox(region, sides, ranges);
  }
  return false;
}

} // namespace

bool Footprint::followRows() {
  constexpr int64_t MostRows = int64_t{1} << 22;
  const auto isRows = [](const Span &span) { return span.stride == ThroughPointers; };
  for (std::size_t i = 0; i < regions.size(); ++i) {
    Region &region = regions[i];
    const auto rows = std::find_if(region.spans.begin(), region.spans.end(), isRows);
    if (rows == region.spans.end())
      continue;
    const Range positions = subscripts(*rows, domain) & rows->limits;
    Range inRow{0, region.spans.front().stride};
    bool isUsed = !positions.empty();
    for (auto span = region.spans.begin(); span != rows; ++span) {
      const Range used = subscripts(*span, domain) & span->limits;
      isUsed = isUsed && !used.empty();
      inRow = {inRow.begin + (used.begin * span->stride),
               inRow.end + ((used.end - 1) * span->stride)};
    }
    if (!isUsed) {
      region.hull = {};
      continue;
    }
    const Range table{region.address + (8 * positions.begin), region.address + (8 * positions.end)};
    if (!Range{-MostRows, MostRows}.covers(positions) ||
        !isReadable(toPointer(table.begin), table.size()))
      return false;
    const auto *const first = reinterpret_cast<const int64_t *>(toPointer(table.begin));
    rows->stride = positions.size() > 1 ? pitchOf(first, positions.size()) : inRow.size();
    if (rows->stride < inRow.size())
      return false;
    // Counting from the first row keeps the address within the rows' own memory.
    rows->low -= positions.begin;
    rows->high -= positions.begin;
    rows->limits = {0, positions.size()};
    region.isRows = true;
    region.address = *first;
    region.hull = {*first + inRow.begin, first[positions.size() - 1] + inRow.end};
    pointers.push_back(table);
    regions.push_back({table.begin, table, Use::Reads, {}});
  }
  return true;
}

int64_t Region::drift(int coordinate) const {
  int64_t bytes = 0;
  for (const Span &span : spans) {
    if (span.factor != 0)
      return 0;
    bytes += span.stride * (span.lowSlope[coordinate] + span.highSlope[coordinate]);
  }
  return bytes / 2;
}

int64_t Region::middle(std::array<int64_t, 2> point) const {
  int64_t place = address;
  for (const Span &span : spans) {
    const Range range = subscripts(span, {{{point[0], point[0] + 1}, {point[1], point[1] + 1}}});
    place += (range.begin + ((range.size() - 1) / 2)) * span.stride;
  }
  return std::clamp(place, hull.begin, hull.end - 1);
}

const Region *Footprint::mainRegion(int along) const {
  const Region *main = nullptr;
  const auto weight = [](const Region &region) {
    return region.hull.size() * (region.writes() ? 4 : 1);
  };
  for (const Region &region : regions)
    if (region.use != Use::Indexes && !region.hull.empty() && region.drift(along) != 0 &&
        (main == nullptr || weight(region) > weight(*main)))
      main = &region;
  return main;
}

Usage Footprint::usage(const Block &block) const {
  Usage usage;
  if (isEmpty(block))
    return usage;
  Ranges ranges;
  for (const Region &region : regions) {
    if (region.use == Use::Indexes || region.hull.empty() ||
        (region.use == Use::Leaves && block[0].end != domain[0].end))
      continue;
    ranges.clear();
    if (!add(region, *this, block, ranges) || mayStop)
      append(usage.reads, ranges);
    if (region.writes())
      append(usage.writes, ranges);
    // A loop may start from a copy of what it leaves.
    if (mayStop && (!region.writes() || region.use == Use::Leaves))
      append(usage.updates, ranges);
  }
  for (Ranges *list : {&usage.reads, &usage.writes, &usage.updates})
    normalize(*list);
  usage.updates = intersect(usage.updates, usage.writes);
  return usage;
}

} // namespace quern::runtime::mpi
