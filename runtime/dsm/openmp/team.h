// The threads of a region that are on one node: their barrier, and their tasks.
#pragma once

#include "../../threads/machine.h"
#include "../../threads/waiting.h"

namespace quern::runtime::dsm {

struct Member;
struct Task;

/// A lock for a few instructions, among the threads of one node.
class SpinLock {
public:
  void lock() {
    for (Patience patience(false); isTaken.exchange(true, std::memory_order_acquire);)
      while (isTaken.load(std::memory_order_relaxed))
        patience.pass();
  }
  void unlock() { isTaken.store(false, std::memory_order_release); }

private:
  std::atomic<bool> isTaken{false};
};

/// One whose bytes are all 0 is ready to be formed.
struct alignas(2 * CacheLine) Team {
  void form(int threads, bool spans, bool crowded);

  /// Returns once all members have come and all tasks are done, with whether all have passed
  /// `isAtEnd`. Those that have not may come from any barrier, since a region can be cancelled.
  bool barrier(Member &member, const void *site, bool isAtEnd);
  /// For a task that is done.
  void countDown();

  /// Takes the next of the numbers from `first` to before `end`, or returns `end`. They count the
  /// pieces of work of all constructs of the region.
  std::uint64_t claim(std::uint64_t first, std::uint64_t end);

  /// The members that have not come to the barrier, and the tasks that are not done.
  std::atomic<std::int64_t> pending{0};
  /// Counts the barriers, and gives the count after the last that ended a region.
  std::atomic<std::uint64_t> generation{0};
  std::atomic<std::uint64_t> lastEnd{0};
  /// Counts all that a waiting member may want to know of.
  Events news;
  std::atomic<std::int32_t> readyCount{0};
  std::atomic<bool> isMidway{false};
  std::atomic<const void *> site{nullptr};
  int members = 0;
  bool spansNodes = false;
  bool isCrowded = false;

  alignas(2 * CacheLine) std::atomic<std::uint64_t> claimed{0};

  /// Guards the tasks that are ready, and the dependences among all.
  alignas(2 * CacheLine) SpinLock tasksLock;
  Task *oldest = nullptr;
  Task *newest = nullptr;
};

} // namespace quern::runtime::dsm
