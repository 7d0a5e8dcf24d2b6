#include "pipeline.h"

#include "../profile/timers.h"
#include "grid.h"
#include "team.h"
#include "waiting.h"

#include <algorithm>
#include <limits>
#include <new>

namespace quern::runtime {
namespace {

using std::int64_t;

constexpr int64_t Finished = std::numeric_limits<int64_t>::max();

struct alignas(CacheLine) Row {
  /// The steps that it has done, as have all the rows that it follows.
  std::atomic<int64_t> progress{0};
};

struct Epoch {
  const Nest &nest;
  const Phase &phase;
  const Grid &grid;
  int64_t phaseNumber;
  int64_t number;
  Row *rows;
  /// The rows, by wavefront. The first that is not finished therefore never waits.
  const int64_t *order;
  alignas(CacheLine) mutable std::atomic<int64_t> claimed{0};
};

void runTile(const Epoch &epoch, const Tile &tile, Addresses &addresses) {
  Tile earlier = tile;
  Tile later{};
  const bool splits = halve(epoch.phase, epoch.nest.flags, earlier, later);
  if (!epoch.nest.offer(tile, !splits, addresses)) {
    runTile(epoch, earlier, addresses);
    runTile(epoch, later, addresses);
  }
}

void awaitNeighbours(const Epoch &epoch, int64_t row, int64_t progress) {
  const profile::Timer<profile::Wait> timer;
  for (int axis = 1; axis < epoch.phase.rank; ++axis)
    if (const int64_t other = epoch.grid.before(row, axis); other >= 0)
      for (Patience patience(epoch.nest.crowded);
           epoch.rows[other].progress.load(std::memory_order_acquire) < progress;)
        patience.pass();
}

void runRows(const void *context, int member, int /*chunk*/) {
  const Epoch &epoch = *static_cast<const Epoch *>(context);
  Addresses addresses; // NOLINT(*-member-init): clearing it all would cost more than a tile.
  Tile tile{epoch.phaseNumber};
  for (int64_t turn = 0; (turn = epoch.claimed.fetch_add(1)) < epoch.grid.rows();) {
    const int64_t row = epoch.order[turn];
    const Steps steps = epoch.grid.activeSteps(epoch.number, row);
    for (int64_t step = steps.begin; step < steps.end; ++step) {
      epoch.grid.locate(epoch.number, row, step, tile);
      epoch.nest.place(member, (row * epoch.grid.steps()) + step, addresses);
      awaitNeighbours(epoch, row, step + 1);
      runTile(epoch, tile, addresses);
      epoch.rows[row].progress.store(step + 1, std::memory_order_release);
    }
    awaitNeighbours(epoch, row, Finished);
    epoch.rows[row].progress.store(Finished, std::memory_order_release);
  }
}

} // namespace

void runPipeline(const Nest &nest, const Phase &phase, int64_t phaseNumber, char *memory) {
  const Grid grid(phase, nest.flags, nest.threads);
  if (grid.epochs() == 0)
    return;
  auto *rows = reinterpret_cast<Row *>(memory);
  auto *order = reinterpret_cast<int64_t *>(rows + grid.rows());
  for (int64_t row = 0; row < grid.rows(); ++row)
    order[row] = row;
  std::sort(order, order + grid.rows(), [&](int64_t a, int64_t b) {
    return std::pair(grid.wavefront(a), a) < std::pair(grid.wavefront(b), b);
  });
  const auto members = static_cast<int>(std::min<int64_t>(nest.threads, grid.rows()));
  for (int64_t number = 0; number < grid.epochs(); ++number) {
    for (int64_t row = 0; row < grid.rows(); ++row)
      new (rows + row) Row;
    const Epoch epoch{nest, phase, grid, phaseNumber, number, rows, order};
    if (members > 1)
      runOnTeam({runRows, &epoch, members, false});
    else
      runRows(&epoch, 0, 0);
    for (int64_t row = 0; row < grid.rows() && nest.sizes.ofTile > 0; ++row)
      for (auto [step, end] = grid.activeSteps(number, row); step < end; ++step)
        nest.mergeSlot((row * grid.steps()) + step);
  }
}

} // namespace quern::runtime
