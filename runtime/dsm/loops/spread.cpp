// Takes a loop with a footprint from its launcher. On pages, that is sent ahead of the loop.
#include "../../mpi/tiles.h"
#include "../../profile/timers.h"
#include "../../threads/loop.h"
#include "../openmp/region.h"
#include "../roster.h"
#include "division.h"

#include <unordered_map>

namespace quern::runtime {
namespace dsm {
namespace {

/// What has been said of the next loop. Only the main thread uses it.
mpi::Footprint &said() {
  static auto &footprint = *new mpi::Footprint;
  return footprint;
}

/// While it lives, `needsOf` knows what was said of this loop.
struct Described {
  Described(Body body, int64_t length, int64_t breadth)
      : site(reinterpret_cast<const void *>(body)) {
    if (mpi::footprintInHand() == nullptr)
      return;
    footprint = std::exchange(said(), {});
    footprint.domain = {{{0, length}, {0, breadth}}};
    if (!footprint.followRows())
      footprint.regions.clear();
  }
  ~Described() { innermost = outer; }
  Described(const Described &) = delete;
  Described &operator=(const Described &) = delete;

  static inline thread_local Described *innermost = nullptr;

  const void *site;
  mpi::Footprint footprint;
  Described *outer = std::exchange(innermost, this);
};

/// Faults and the history find the pages of a region that is known only roughly.
bool isWorthSending(const mpi::Region &region) {
  constexpr int64_t SmallBytes = 16 * PageBytes;
  return region.spans.empty()
             ? region.hull.size() <= SmallBytes
             : std::none_of(region.spans.begin(), region.spans.end(),
                            [](const mpi::Span &span) { return span.factor != 0; });
}

std::uint64_t fingerprint(const mpi::Footprint &footprint, std::initializer_list<int64_t> more) {
  std::uint64_t sum = 0;
  const auto add = [&](std::initializer_list<int64_t> words) {
    for (const int64_t word : words)
      sum = mpi::scramble(sum + word + 1);
  };
  add(more);
  for (const mpi::Region &region : footprint.regions) {
    add({region.address, region.hull.begin, region.hull.end});
    for (const mpi::Span &span : region.spans)
      add({span.stride, span.low, span.high, span.lowSlope[0], span.highSlope[0]});
  }
  return sum;
}

void addPages(const Ranges &ranges, Ranges &pages) {
  for (const Range range : ranges)
    if (space.has(range.begin))
      pages.push_back((range & space.areaOf(range.begin)).outward(PageBytes));
}

/// Otherwise quern_tile_ might decline some slices and run others.
bool isSmall(const std::vector<Phase> &phases) {
  return std::all_of(phases.begin(), phases.end(), [](const Phase &phase) {
    return std::all_of(phase.axes, phase.axes + phase.rank, [](const Axis &axis) {
      return holds({INT32_MIN, INT32_MAX}, axis.first) && holds({INT32_MIN, INT32_MAX}, axis.last);
    });
  });
}

/// The points of a nest along one coordinate.
struct Side {
  Side(const mpi::Launch &nest, AxisFlag flag)
      : cuts(nest.cutsAlong(flag)), isOrdered(nest.isOrdered(flag)) {
    for (const Phase &phase : nest.phases)
      for (const Axis *axis = phase.axes; axis != phase.axes + phase.rank; ++axis)
        isSkewed = isSkewed || ((axis->flags & flag) != 0 && axis->skew != 0);
  }

  [[nodiscard]] Range pointsOf(Range chunks) const {
    return {cuts.begin(chunks.begin), cuts.begin(chunks.end)};
  }

  Cuts cuts;
  bool isOrdered;
  bool isSkewed = false;
};

/// Each thread gets a slice along one coordinate. If dependences cross the slices, it goes through
/// its own in stages along the other, each after the thread before it.
bool divideNest(const mpi::Launch &nest) {
  constexpr int64_t StagesPerThread = 8;
  const std::array<Side, 2> sides{{{nest, Divided}, {nest, DividedToo}}};
  const auto isFree = [&](int i) { return !sides[i].isOrdered && sides[i].cuts.chunks > 1; };
  const int cut = !isFree(0) && (isFree(1) || sides[1].isSkewed) ? 1 : 0;
  const Side &across = sides[1 - cut];
  const int64_t flags = nest.shape.flags;
  Division division(reinterpret_cast<const void *>(nest.body), {0, sides[cut].cuts.chunks},
                    sides[cut].isOrdered ? flags & ~Uneven : flags);
  const int64_t stages =
      sides[cut].isOrdered ? std::min(across.cuts.chunks, StagesPerThread * division.pieces) : 1;
  if (division.pieces == 1 || (sides[cut].isOrdered && stages == 1))
    return false;

  const auto blockOf = [&](int64_t piece, int64_t stage) {
    mpi::Block points;
    points[cut] = sides[cut].pointsOf(division.chunksOf(piece));
    points[1 - cut] = across.pointsOf(
        {across.cuts.chunks * stage / stages, across.cuts.chunks * (stage + 1) / stages});
    return points;
  };
  const SharedBlock progress = sharedBlock(CacheLine * division.pieces, true);
  const auto stagesDone = [&](int64_t piece) -> auto & {
    return *reinterpret_cast<std::atomic<int64_t> *>(progress.get() + (CacheLine * piece));
  };
  const auto phaseCount = static_cast<int64_t>(nest.phases.size());
  const SharedBlock phaseBlock = sharedBlock(phaseCount * int64_t{sizeof(Phase)});
  auto *const phases = reinterpret_cast<Phase *>(phaseBlock.get());
  std::copy(nest.phases.begin(), nest.phases.end(), phases);

  // Where the partial results of each stage start, and those of each tile, in the order of merging.
  const SharedBlock startBlock = sharedBlock(division.pieces * stages * int64_t{sizeof(int64_t)});
  auto *const starts = reinterpret_cast<int64_t *>(startBlock.get());
  std::map<Coordinates, int64_t> inOrder;
  const int64_t each = mpi::slotBytes(nest);
  int64_t bytes = 0;
  for (int64_t part = 0; each > 0 && part < division.pieces * stages; ++part) {
    starts[part] = bytes;
    for (const Coordinates &tile : mpi::tilesIn(nest, blockOf(part / stages, part % stages)))
      inOrder[tile] = std::exchange(bytes, bytes + each);
  }
  const SharedBlock slots = sharedBlock(bytes);

  const auto runSlice = [&](int64_t piece) {
    for (int64_t stage = 0; stage < stages; ++stage) {
      std::vector<Phase> own(phases, phases + phaseCount);
      for (Phase &phase : own)
        mpi::restrict(phase, blockOf(piece, stage), nest.origin);
      if (stages > 1 && piece > 0)
        awaitAtomically([&] { return stagesDone(piece - 1) > stage; });
      if (!mpi::runKeepingSlots(
              nest.body, own, flags, {nest.arguments, nest.arguments + nest.count},
              each > 0 ? slots.get() + starts[(piece * stages) + stage] : nullptr))
        fail("there is no memory for the private arrays of a loop");
      if (stages > 1)
        atomically([&] { return ++stagesDone(piece); });
    }
  };
  division.run(runSlice, needsOf(division, sides[cut].cuts, 0, cut));
  for (const auto &[tile, at] : inOrder)
    mpi::mergeSlot(nest, slots.get() + at);
  return true;
}

} // namespace

const Needs &needsOf(const Division &division, const Cuts &cuts, int64_t skipped, int coordinate) {
  constexpr std::size_t MostKnown = 1024;
  static const Needs &none = *new Needs;
  static auto &known = *new std::unordered_map<std::uint64_t, Needs>;
  Described *const described = Described::innermost;
  if (described == nullptr || described->site != division.site ||
      described->footprint.regions.empty())
    return none;
  mpi::Footprint &footprint = described->footprint;
  if (known.size() == MostKnown)
    known.clear();
  Needs &needs = known[fingerprint(footprint, {addressOf(division.site), cuts.trips,
                                               division.chunks.begin, division.chunks.end})];
  if (!needs.empty())
    return needs;
  for (mpi::Region &region : footprint.regions)
    region.hull = isWorthSending(region) ? region.hull : Range{};
  needs.resize(roster->ranks());
  for (int64_t piece = 0; piece < division.pieces; ++piece) {
    const Range chunks = division.chunksOf(piece);
    mpi::Block points = footprint.domain;
    points[coordinate] = {skipped + cuts.begin(chunks.begin), skipped + cuts.begin(chunks.end)};
    const mpi::Usage usage = footprint.usage(points);
    for (const Ranges *const ranges : {&usage.reads, &usage.writes})
      addPages(*ranges, needs[roster->rankOf(piece % roster->total())]);
  }
  for (Ranges &pages : needs)
    mpi::normalize(pages);
  return needs;
}

} // namespace dsm

using std::int64_t;

mpi::Footprint *mpi::footprintInHand() {
  return dsm::quern_dsm_is_paged && dsm::leadsRanks() ? &dsm::said() : nullptr;
}

int64_t mpi::spread(Launch &launch, const std::function<int64_t()> &runHere) {
  const dsm::Described described(launch.body, launch.shape.trips, launch.breadth);
  if ((launch.shape.flags & OnlyForBlocks) != 0)
    return 0;
  if (!launch.phases.empty() && launch.count <= MaxArguments && dsm::isSmall(launch.phases) &&
      fixTiles(launch)) {
    const profile::Timer<profile::Run> timer(launch.body);
    if (dsm::mayDivide(launch.body, launch.shape) && dsm::divideNest(launch))
      return 1;
  }
  return runHere();
}

} // namespace quern::runtime
