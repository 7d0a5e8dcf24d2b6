#include "tiles.h"

#include "../threads/nest.h"
#include "../threads/pages.h"

#include <cstdarg>
#include <cstring>
#include <utility>

namespace quern::runtime::mpi {
namespace {

bool isPartial(const Argument &argument) { return argument.sharing == Sharing::Partial; }

int64_t bytesOfSlot(const Argument *arguments, int64_t count) {
  Addresses unused; // NOLINT(*-member-init)
  return Nest{nullptr, nullptr, arguments, count}.place({}, unused).ofTile;
}

/// Where the thread's run in hand leaves its slots.
thread_local struct Keeping {
  /// The number of the argument that starts a slot, and its offset.
  int64_t first;
  int64_t offset;
  int64_t bytes;
  char *next;
} keeping;

/// Stands in for the merge, whose arguments are all addresses.
void keepSlot(int64_t /*tile*/, int64_t answer, ...) { // NOLINT(*-variadic-*, cert-dcl50-cpp)
  std::va_list addresses;
  va_start(addresses, answer);
  int64_t address = 0;
  for (int64_t i = 0; i <= keeping.first; ++i)
    address = va_arg(addresses, int64_t);
  va_end(addresses);
  std::memcpy(keeping.next, toPointer(address + keeping.offset), keeping.bytes);
  keeping.next += keeping.bytes;
}

} // namespace

bool fixTiles(Launch &launch) {
  int64_t &flags = launch.shape.flags;
  if (launch.shape.trips <= 0 || launch.breadth <= 0)
    return false;
  if ((flags & FixedCuts) == 0 &&
      std::none_of(launch.arguments, launch.arguments + launch.count, isPartial))
    return true;
  flags |= FixedCuts;
  Phase &phase = launch.phases.front();
  const Grid grid(phase, flags, AssumedThreads);
  if (launch.phases.size() > 1 || grid.epochs() != 1)
    return false;
  Tile first{};
  grid.locate(0, 0, 0, first);
  for (int i = 0; i < phase.rank; ++i) {
    Axis &axis = phase.axes[i];
    const bool isAligned = (axis.flags & (Divided | DividedToo)) == 0 ||
                           axis.first == launch.origin[(axis.flags & Divided) != 0 ? 0 : 1];
    if (axis.skew != 0 || (axis.flags & Splits) != 0 || !isAligned)
      return false;
    axis.grain = axis.least = axis.most = first.high[i] - first.low[i] + 1;
  }
  return true;
}

void restrict(Phase &phase, const Block &block, std::array<int64_t, 2> origin) {
  auto work = static_cast<double>(phase.work);
  for (Axis *axis = phase.axes; axis != phase.axes + phase.rank; ++axis) {
    if ((axis->flags & (Divided | DividedToo)) == 0)
      continue;
    const int i = (axis->flags & Divided) != 0 ? 0 : 1;
    const int64_t before = std::max<int64_t>(axis->last - axis->first + 1, 1);
    const int64_t skew = std::exchange(axis->skew, 0);
    axis->first = std::max(axis->first + (skew * phase.axes[0].first), origin[i] + block[i].begin);
    axis->last = std::min(axis->last + (skew * phase.axes[0].last), origin[i] + block[i].end - 1);
    work *= static_cast<double>(std::clamp<int64_t>(axis->last - axis->first + 1, 0, before)) /
            static_cast<double>(before);
  }
  phase.work = static_cast<int64_t>(work);
}

int64_t slotBytes(const Launch &launch) { return bytesOfSlot(launch.arguments, launch.count); }

std::vector<Coordinates> tilesIn(const Launch &launch, const Block &block) {
  Phase phase = launch.phases.front();
  restrict(phase, block, launch.origin);
  std::vector<Coordinates> tiles(isEmpty(block) ? 0 : 1);
  // Each row of tiles lies along axis 0.
  for (int place = 0; place < phase.rank; ++place) {
    const Axis &axis = phase.axes[(place + 1) % phase.rank];
    for (Coordinates tile : std::exchange(tiles, {}))
      for (tile[place] = axis.first; tile[place] <= axis.last; tile[place] += axis.grain)
        tiles.push_back(tile);
  }
  return tiles;
}

bool runKeepingSlots(Body body, const std::vector<Phase> &phases, int64_t flags,
                     const std::vector<Argument> &arguments, char *slots) {
  const auto count = static_cast<int64_t>(arguments.size());
  const auto phaseCount = static_cast<int64_t>(phases.size());
  if (const auto first = std::find_if(arguments.begin(), arguments.end(), isPartial);
      first != arguments.end())
    keeping = {first - arguments.begin(), first->offset, bytesOfSlot(arguments.data(), count),
               slots};
  // A forced grid would cut the fixed tiles again.
  flags &= (flags & FixedCuts) != 0 ? ~int64_t{Forced} : ~int64_t{0};
  return quern_tile_(body, reinterpret_cast<Body>(keepSlot), &phaseCount, phases.data(), &flags,
                     &count, arguments.data()) != 0;
}

void mergeSlot(const Launch &launch, char *slot) {
  Nest nest{launch.body, launch.merge, launch.arguments, launch.count};
  nest.starts.ofTile = reinterpret_cast<int64_t>(slot);
  nest.mergeSlot(0);
}

} // namespace quern::runtime::mpi
