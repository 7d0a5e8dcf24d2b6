#include "history.h"

namespace quern::runtime::dsm {

void History::leave() {
  Ranges &used = current->used;
  if (!onTrial.empty()) {
    Ranges others{mpi::Everything};
    forEachPage(std::exchange(onTrial, {}), [&](int64_t page) {
      if (table[page].isOnTrial) {
        others.back().end = page;
        others.push_back({page + PageBytes, mpi::Everything.end});
      }
    });
    mpi::normalize(others);
    used = mpi::intersect(used, others);
  }
  if (!faults.empty()) {
    used.insert(used.end(), faults.begin(), faults.end());
    mpi::normalize(used);
    faults.clear();
  }
}

const Ranges &History::enter(const void *site) {
  leave();
  const auto before = static_cast<std::uint64_t>(addressOf(std::exchange(lastSite, site)));
  current = &phases[(before << 32U) ^ static_cast<std::uint64_t>(addressOf(site))];
  return current->used;
}

bool History::tries(const Ranges &pages) {
  constexpr unsigned Period = 64;
  if (pages.empty() || current->used.empty())
    return false;
  if (const unsigned count = ++current->deliveries; count != 1 && count != 8 && count % Period != 0)
    return false;
  onTrial = pages;
  forEachPage(pages, [&](int64_t page) { table[page].isOnTrial = true; });
  return true;
}

} // namespace quern::runtime::dsm
