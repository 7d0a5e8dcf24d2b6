// All that the leader needs in order to direct one run of a loop. It depends on the values of none
// of the loop's scalars, so it serves again when the same loop finds the data in the same places.
#pragma once

#include "launch.h"
#include "placement.h"

namespace quern::runtime::mpi {

struct Plan {
  /// Where a follower's reply goes in the results. Those start with the leader's own.
  struct Answer {
    int rank;
    Range results;
    Ranges twins;
  };

  /// Those of a share's chunks, or the slot of one tile.
  struct Areas {
    Share share;
    /// In the results.
    int64_t at;
  };

  /// The data comes to the leader, which then runs the loop as if there were no other ranks.
  bool isLocal = false;
  /// The leader's part of the work, from 0 to 1.
  double ownPart = 0;
  Order own;
  /// The followers' orders, until they have them. They keep them under `number`, unless that is 0.
  Orders orders;
  bool hasFollowers = false;
  std::uint64_t number = 0;
  /// What the leader sends from outside the arrays.
  Ranges copied;
  Ranges readPages;
  Ranges writtenPages;
  Protections afterwards;

  std::vector<Answer> answers;
  /// In the order of the iterations.
  std::vector<Areas> areas;
  /// See Leader.
  double bytesLeft = 0;
  double bytesRecalled = 0;

  /// It serves again if these hold. Without a change it never does.
  std::shared_ptr<const Directory::Change> change;
  Comparisons comparisons;
  Regret regret;
  double seconds = 0;

  /// About how many bytes it takes.
  [[nodiscard]] std::size_t size() const;
};

/// For a loop that would take one thread `seconds`. Leaves the directory as the run will.
Plan makePlan(const Launch &launch, const Footprint &footprint, double seconds, Leader &leader);

} // namespace quern::runtime::mpi
