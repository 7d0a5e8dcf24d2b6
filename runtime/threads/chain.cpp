#include "chain.h"

#include "pages.h"
#include "seams.h"
#include "team.h"

#include <cstring>

namespace quern::runtime {
namespace {

using std::int64_t;

/// The ranges of an epoch, or its seams.
struct Round {
  const Nest &nest;
  const Phase &phase;
  const Seams &seams;
  int64_t phaseNumber;
  int64_t epoch;
  int64_t firstTask;
};

/// Points each Window at its buffer or at the original, and brings along the rows that the tile
/// before has left in `previous`.
void moveWindows(const Round &round, const Tile &tile, bool usesBuffers, const Addresses *previous,
                 Addresses &addresses) {
  for (int64_t i = 0; i < round.nest.count; ++i) {
    const Argument &argument = round.nest.arguments[i];
    if (argument.sharing != Sharing::Window)
      continue;
    int64_t &address = addresses[i + 2];
    const int64_t start =
        previous != nullptr ? argument.offset + (tile.low[1] * argument.bytes) : 0;
    address = usesBuffers ? address - start : argument.address;
    if (previous != nullptr && (*previous)[i + 2] != address)
      std::memmove(toPointer(address + start), toPointer((*previous)[i + 2] + start),
                   round.phase.halo * argument.bytes);
  }
}

void runTask(const void *context, int member, int index) {
  const Round &round = *static_cast<const Round *>(context);
  const int64_t task = round.firstTask + index;
  std::array<Addresses, 2>
      both; // NOLINT(*-member-init): clearing them would cost more than a tile.
  Tile tile{round.phaseNumber};
  const int64_t tiles = round.seams.tiles(round.epoch, task);
  const int64_t slots = task * round.seams.mostTiles();
  for (int64_t number = 0; number < tiles; ++number) {
    Addresses &addresses = both[number % 2];
    const bool usesBuffers = round.seams.locate(round.epoch, task, number, tile);
    const bool continues = number > 0 && round.firstTask == 0;
    round.nest.place(member, slots + number, addresses);
    moveWindows(round, tile, usesBuffers, continues ? &both[(number - 1) % 2] : nullptr, addresses);
    round.nest.offer(tile, true, addresses);
  }
}

} // namespace

void runChain(const Nest &nest, const Phase &phase, int64_t phaseNumber) {
  const Seams seams(phase, nest.flags, nest.threads);
  const auto ranges = static_cast<int>(seams.ranges());
  for (int64_t epoch = 0; epoch < seams.epochs(); ++epoch) {
    for (const int64_t firstTask : {0, ranges}) {
      const Round round{nest, phase, seams, phaseNumber, epoch, firstTask};
      if (nest.threads > 1 && ranges > 1)
        runOnTeam({runTask, &round, ranges, false});
      else
        for (int index = 0; index < ranges; ++index)
          runTask(&round, 0, index);
    }
    for (int64_t task = 0; task < 2 * seams.ranges() && nest.sizes.ofTile > 0; ++task)
      for (int64_t number = 0; number < seams.tiles(epoch, task); ++number)
        nest.mergeSlot((task * seams.mostTiles()) + number);
  }
}

} // namespace quern::runtime
