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

/// What the body of a tile gets.
struct Placement {
  Addresses addresses;
  /// For each argument that is Lines, the bytes from line to line.
  Addresses pitches;
};

/// Points each Window at its buffer or, next to a cut, at the original, and brings along the rows
/// that the tile before has left in `previous`. `cut` is negative for a tile that is next to none.
/// Pieces of lines would be scattered over all of the original, so each cut has a buffer for them.
void moveWindows(const Round &round, int64_t task, const Tile &tile, int64_t cut,
                 const Placement *previous, Placement &placement) {
  const Seams &seams = round.seams;
  for (int64_t i = 0; i < round.nest.count; ++i) {
    const Argument &window = round.nest.arguments[i];
    if (window.sharing != Sharing::Window)
      continue;
    const Argument *lines = round.nest.linesOf(i);
    const bool isBuffer =
        window.bytes > 0 && (cut < 0 || (lines != nullptr && seams.cutRows() > 0));
    const int64_t start = previous != nullptr ? window.offset + (tile.low[1] * window.bytes) : 0;
    const int64_t firstLine = lines != nullptr ? lines->offset : 0;
    int64_t &address = placement.addresses[i + 2];
    int64_t &pitch = placement.pitches[i] = 0;
    int64_t origin = start;
    if (lines != nullptr) {
      pitch = !isBuffer ? *reinterpret_cast<const int64_t *>(toPointer(lines->address))
                        : (cut < 0 ? seams.windowRows() : seams.cutRows()) * window.bytes;
      if (cut >= 0)
        address = placement.addresses[i + 3] + (cut * lines->bytes * pitch);
      placement.addresses[i + 3] = reinterpret_cast<int64_t>(&pitch);
      // A line slides on into the place of the next one's old rows, so no halo need be moved.
      origin =
          window.offset + ((cut < 0 ? seams.firstRow(task) : seams.firstRowAt(cut)) * window.bytes);
    }
    address = isBuffer ? address - origin - (firstLine * pitch) : window.address;
    if (previous == nullptr || previous->addresses[i + 2] == address || round.phase.halo == 0)
      continue;
    for (int64_t line = firstLine; line < firstLine + (lines != nullptr ? lines->bytes : 1); ++line)
      std::memmove(toPointer(address + start + (line * pitch)),
                   toPointer(previous->addresses[i + 2] + start + (line * previous->pitches[i])),
                   round.phase.halo * window.bytes);
  }
}

void runTask(const void *context, int member, int index) {
  const Round &round = *static_cast<const Round *>(context);
  const int64_t task = round.firstTask + index;
  // NOLINTNEXTLINE(*-member-init): clearing them would cost more than a tile.
  std::array<Placement, 2> both;
  Tile tile{round.phaseNumber};
  const int64_t tiles = round.seams.tiles(round.epoch, task);
  const int64_t slots = task * round.seams.mostTiles();
  for (int64_t number = 0; number < tiles; ++number) {
    Placement &placement = both[number % 2];
    const bool usesBuffers = round.seams.locate(round.epoch, task, number, tile);
    const bool continues = number > 0 && round.firstTask == 0;
    round.nest.place(member, slots + number, placement.addresses);
    moveWindows(round, task, tile, usesBuffers ? -1 : round.seams.cutOf(task, number),
                continues ? &both[(number - 1) % 2] : nullptr, placement);
    round.nest.offer(tile, true, placement.addresses);
  }
}

/// Runs a tile without windows, and merges what it leaves. Returns false if it is declined.
bool runOnOriginals(const Nest &nest, const Tile &tile) {
  Addresses addresses{};
  nest.place(0, 0, addresses);
  for (int64_t i = 0; i < nest.count; ++i)
    if (nest.arguments[i].sharing == Sharing::Window || nest.arguments[i].sharing == Sharing::Lines)
      addresses[i + 2] = nest.arguments[i].address;
  if (!nest.offer(tile, false, addresses))
    return false;
  if (nest.sizes.ofTile > 0)
    nest.mergeSlot(0);
  return true;
}

} // namespace

bool rulesOutExit(const Nest &nest, const Phase *phases, int64_t count) {
  const Phase *chain =
      std::find_if(phases, phases + count, [](const Phase &phase) { return phase.sampled != 0; });
  if (chain == phases + count)
    return true;
  const auto runs = [&](PhaseRole role) {
    const Phase *phase = std::find_if(phases, phases + count,
                                      [&](const Phase &other) { return other.role == role; });
    return phase == phases + count || runOnOriginals(nest, {phase - phases + 1});
  };
  const Seams seams(*chain, nest.flags, nest.threads);
  // One tile nearly always settles it.
  const int64_t most = seams.sampleTiles();
  for (int64_t tiles = 1; tiles <= most; tiles = std::max(tiles + 1, most)) {
    runs(PhaseRole::Prepares);
    Tile tile{chain - phases + 1};
    for (int64_t number = 0; number < tiles; ++number) {
      seams.locateSample(number, tile);
      runOnOriginals(nest, tile);
    }
    if (runs(PhaseRole::Judges))
      return true;
  }
  return false;
}

void runChain(const Nest &nest, const Phase &phase, int64_t phaseNumber) {
  const Seams seams(phase, nest.flags, nest.threads);
  const auto ranges = static_cast<int>(seams.ranges());
  for (int64_t epoch = 0; epoch < seams.epochs(); ++epoch) {
    for (const int64_t firstTask : {0, ranges}) {
      if (firstTask > 0 && !seams.hasSeams())
        break;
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
