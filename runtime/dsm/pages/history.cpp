#include "history.h"

namespace quern::runtime::dsm {

void History::leave(const Ranges &writes) {
  constexpr int64_t LongRun = 16 * PageBytes;
  Ranges &used = current->used;
  if (!onTrial.empty())
    used = mpi::subtract(used, select(std::exchange(onTrial, {}),
                                      [&](int64_t page) { return table[page].isOnTrial; }));
  if (!faults.empty()) {
    mpi::normalize(faults);
    current->untried = unite(std::move(current->untried), mpi::subtract(faults, used));
    used = unite(std::move(used), std::exchange(faults, {}));
  }
  Ranges written = mpi::intersect(used, writes);
  written.erase(std::remove_if(written.begin(), written.end(),
                               [](Range run) { return run.size() < LongRun; }),
                written.end());
  current->written = unite(std::move(current->written), written);
}

const History::Phase &History::enter(const void *site, const Ranges &writes) {
  leave(writes);
  const auto before = static_cast<std::uint64_t>(addressOf(std::exchange(lastSite, site)));
  current = &phases[(before << 32U) ^ static_cast<std::uint64_t>(addressOf(site))];
  return *current;
}

const Ranges &History::putOnTrial(const Ranges &pages) {
  constexpr unsigned Period = 16;
  if (pages.empty() || current->used.empty())
    return onTrial;
  onTrial = ++current->deliveries % Period == 0 ? pages : mpi::intersect(pages, current->untried);
  current->untried = mpi::subtract(current->untried, onTrial);
  forEachPage(onTrial, [&](int64_t page) { table[page].isOnTrial = true; });
  return onTrial;
}

} // namespace quern::runtime::dsm
