#include "team.h"

#include "../../profile/timers.h"
#include "../threads.h"
#include "region.h"

namespace quern::runtime::dsm {

void Team::form(int threads, bool spans, bool crowded) {
  members = threads;
  spansNodes = spans;
  isCrowded = crowded;
  pending.store(threads, std::memory_order_relaxed);
  if (claimed.load(std::memory_order_relaxed) != 0)
    claimed.store(0, std::memory_order_relaxed);
}

void Team::countDown() {
  if (pending.fetch_sub(1) != 1)
    return;
  bool isAtEnd = !isMidway.load(std::memory_order_relaxed);
  if (spansNodes)
    isAtEnd = memory->meet(site.load(std::memory_order_relaxed), isAtEnd);
  const std::uint64_t next = generation.load(std::memory_order_relaxed) + 1;
  isMidway.store(false, std::memory_order_relaxed);
  pending.store(members, std::memory_order_relaxed);
  if (isAtEnd)
    lastEnd.store(next, std::memory_order_relaxed);
  generation.store(next, std::memory_order_release);
  news.add();
}

bool Team::barrier(Member &member, const void *where, bool isAtEnd) {
  const profile::Timer<profile::Wait> timer;
  const auto wait = [this, &member, where, isAtEnd] {
    // Once the region has ended, the team may be formed anew.
    const bool crowded = isCrowded;
    const std::uint64_t before = member.generation++;
    site.store(where, std::memory_order_relaxed);
    if (!isAtEnd)
      isMidway.store(true, std::memory_order_relaxed);
    countDown();
    for (;;) {
      const std::uint32_t seen = news.count();
      if (generation.load(std::memory_order_acquire) != before)
        return lastEnd.load(std::memory_order_relaxed) > before;
      if (!runReadyTask(member, nullptr, before))
        news.await(crowded, seen);
    }
  };
  // Pages are replaced while members wait.
  return spansNodes ? onFreshPages(wait) : wait();
}

std::uint64_t Team::claim(std::uint64_t first, std::uint64_t end) {
  for (std::uint64_t seen = claimed.load(std::memory_order_relaxed);;) {
    const std::uint64_t next = std::max(seen, first);
    if (next >= end)
      return end;
    if (claimed.compare_exchange_weak(seen, next + 1, std::memory_order_relaxed))
      return next;
  }
}

} // namespace quern::runtime::dsm
