// A parallel region, and each thread's part in it.
#pragma once

#include "../../threads/float_state.h"
#include "../memory/memory.h"
#include "share.h"
#include "tasks.h"
#include "team.h"

namespace quern::runtime::dsm {

/// It lies on the stack of the thread that starts it, so all members can reach it.
struct Region {
  void (*body)(void *) = nullptr;
  void *data = nullptr;
  /// Tells it from other regions of the program.
  const void *site = nullptr;
  /// The loop or the sections that it is combined with, if any.
  const Work *work = nullptr;
  int threads = 1;
  int level = 0;
  int activeLevel = 0;
  /// Of the thread that started it.
  int outerNumber = 0;
  const Region *outer = nullptr;
  Controls controls{};
  FloatState floatState{};

  // Members change these, atomically or between barriers.

  /// The piece of work whose ordered constructs are due.
  alignas(CacheLine) std::atomic<std::uint64_t> turn{0};
  std::atomic<bool> isCancelled{false};
  /// 1 more than the barriers before the loop or sections that were last cancelled.
  std::atomic<std::uint64_t> cancelledShare{0};
  /// What one member passes to all. Two take turns, so that one barrier is enough.
  std::array<void *, 2> passed{};
};

struct Member {
  Region *region = nullptr;
  /// Null if it is the region's only thread.
  Team *team = nullptr;
  int number = 0;
  int threads = 1;
  /// That of its team.
  std::uint64_t generation = 0;
  /// What it has come past.
  std::uint64_t barriers = 0;
  std::uint64_t claimable = 0;
  std::uint64_t turns = 0;
  unsigned passes = 0;
  Share share{};
  Task implicit{};
  /// The one that it is running.
  Task *task = nullptr;

  void barrier(const void *site) {
    ++barriers;
    if (team != nullptr)
      team->barrier(*this, site, false);
  }
  /// As Team::claim.
  std::uint64_t claim(std::uint64_t first, std::uint64_t end) const {
    return team->spansNodes ? memory->claim(first, end) : team->claim(first, end);
  }
  /// Has a barrier. Each member gets the `value` of the one that `gives`.
  void *pass(bool gives, void *value, const void *site);
};

/// Null until a thread first needs one.
inline thread_local Member *innermostMember = nullptr;
Member &enterOutermost();
inline Member &self() { return innermostMember != nullptr ? *innermostMember : enterOutermost(); }

/// The threads that a region of the caller gets, if it asks for no number and is active.
int defaultThreads();
/// Whether the caller's next region can use all ranks.
bool leadsRanks();

/// `region` gives the members up to `work`, and the `threads` that it asks for, or 0.
void runRegion(Region &region, const Needs &needs = {});

/// For the thread that runs the program.
void becomeMainThread();
/// For the first thread of each other rank.
[[noreturn]] void followRegions(void *unused);

} // namespace quern::runtime::dsm
