// The one team of threads. The first thread to ask owns it, and leads it as a crew.
#pragma once

#include "crew.h"

namespace quern::runtime {

/// The size of the team, which the first call starts. It is 1 for a caller that leads no crew: in
/// a chunk, on a thread that is not the owner, under the user's OpenMP, or in a forked child.
int availableThreads();
/// The same for work that would wait for every thread, but 1 until there has been enough of it to
/// pay for the team's start.
int threadsWorth(std::int64_t work);

/// Before that first call, sets the size. `isCrowded` says that other processes leave too few
/// processors for it.
void sizeTeam(int threads, bool isCrowded);

/// Whether the caller leads the whole team, however small, and is in no region.
bool leadsTeam();

// The rest need availableThreads() > 1.

/// How many of them can run at the same time.
int runningThreads();

/// The team, or in a macrotask its group.
Crew &ownCrew();

/// Runs a region on the caller's own crew.
void runOnTeam(const Region &region);

/// Wakes a member that has slept through the start of the region, which others are waiting for.
void remindTeam();

/// While it lives, a thread that is in a chunk leads a group.
class Leadership {
public:
  explicit Leadership(Crew &group);
  ~Leadership();
  Leadership(const Leadership &) = delete;
  Leadership &operator=(const Leadership &) = delete;
};

} // namespace quern::runtime
