#include "tally.h"

#include "../../profile/attach.h"
#include "../roster.h"
#include "table.h"

#include <mutex>

namespace quern::runtime::dsm {
namespace {

using profile::PageCost;
using profile::Storage;

struct Blocks {
  std::mutex mutex;
  mpi::RangeMap<std::uint64_t> callers;
};

/// Null unless the program is being profiled.
Blocks *blocks = nullptr;

/// Replaces an address in the heap by the call that last allocated it, if this rank made that.
void nameBlocks(std::vector<PageCost> &costs) {
  // A thread that has been stopped might hold it.
  const std::unique_lock guard(blocks->mutex, std::try_to_lock);
  for (PageCost &cost : costs)
    if (const auto address = static_cast<int64_t>(cost.variable);
        guard && holds(Heap, address) && blocks->callers.at(address) != 0)
      cost.variable = blocks->callers.at(address);
}

} // namespace

Tally::Tally(bool isProfiled) {
  ledger.cause.isProfiled = isProfiled;
  if (isProfiled)
    blocks = new Blocks;
}

std::size_t Tally::entryFor(std::uint64_t instruction, int64_t address) {
  // Beyond that, neighbouring variables may be confused.
  constexpr std::size_t MostExact = 1U << 15U;
  constexpr int64_t Coarse = int64_t{1} << 24;
  const Storage storage = holds(Heap, address)     ? Storage::Heap
                          : holds(Stacks, address) ? Storage::Stack
                                                   : Storage::Static;
  const int64_t variable = storage == Storage::Stack ? space.rankOfStack(address) : address;
  const bool isExact = costs.size() < MostExact || storage == Storage::Stack;
  std::size_t &entry = entries[{instruction, isExact ? variable : -1 - (variable / Coarse)}];
  if (entry == 0) {
    costs.push_back({instruction, static_cast<std::uint64_t>(variable), storage});
    entry = costs.size();
  }
  return entry;
}

PageCost &Tally::costOf(int64_t page) {
  if (entryOfPage.at(page) == 0)
    entryOfPage.assign(pageAt(page), entryFor(ledger.cause.address, page + (PageBytes / 2)));
  return costs[entryOfPage.at(page) - 1];
}

void Tally::fault(const void *instruction, int64_t address, const Ranges &pages) {
  if (!isOn())
    return;
  const std::size_t entry = entryFor(addressOf(instruction), address);
  ++costs[entry - 1].faults;
  for (const Range run : pages)
    entryOfPage.assign(run, entry);
}

void Tally::received(const Ranges &pages) {
  if (isOn())
    forEachPage(pages, [&](int64_t page) { received(page, PageBytes); });
}

void Tally::received(int64_t page, int64_t bytes) {
  if (isOn())
    costOf(page).bytes += bytes;
}

void Tally::falselyShared(int64_t page) {
  if (!isOn() || isCounted.at(page))
    return;
  isCounted.assign(pageAt(page), true);
  ++costOf(page).falselyShared;
}

void Tally::gather() {
  if (!isOn())
    return;
  ledger.gather(roster->job);
  nameBlocks(costs);
  mpi::collect(costs, roster->job);
  nameBlocks(costs);
  profile::Record *const record = roster->job.rank == 0 ? profile::attach() : nullptr;
  if (record == nullptr)
    return;
  const profile::Image image = profile::programImage();
  for (PageCost &cost : costs) {
    cost.instruction = image.holds(cost.instruction) ? cost.instruction : 0;
    cost.variable =
        cost.storage == Storage::Stack || image.holds(cost.variable) ? cost.variable : 0;
  }
  record->pageCostCount = std::min(costs.size(), record->pageCosts.size());
  std::copy_n(costs.begin(), record->pageCostCount, record->pageCosts.begin());
}

void noteBlock(const void *block, std::size_t bytes, const void *caller) {
  if (blocks == nullptr || block == nullptr || bytes < PageBytes / 4)
    return;
  const std::lock_guard guard(blocks->mutex);
  // A return address may belong to the line after the call.
  blocks->callers.assign({addressOf(block), addressOf(block) + static_cast<int64_t>(bytes)},
                         addressOf(caller) - 1);
}

} // namespace quern::runtime::dsm
