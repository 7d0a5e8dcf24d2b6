// A thread's part in a loop or in sections.
//
// The iterations are cut into pieces, whose bounds every member works out alike. So all that a team
// has to agree on is who takes which number.
#pragma once

#include "settings.h"

#include <array>
#include <atomic>

namespace quern::runtime::dsm {

struct Member;

/// Signed indices wrap around in these as they should.
struct Work {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  std::uint64_t step = 1;
  std::uint64_t trips = 0;
  Schedule schedule = Schedule::Static;
  /// 0 asks a static schedule for equal shares.
  std::uint64_t chunk = 0;
  bool isOrdered = false;

  template <typename Index> static Work of(bool ascends, Index first, Index end, Index step) {
    Work work{static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(end),
              static_cast<std::uint64_t>(step)};
    if (ascends ? first < end : first > end)
      work.trips = ascends ? ((work.end - work.first - 1) / work.step) + 1
                           : ((work.first - work.end - 1) / -work.step) + 1;
    return work;
  }

  /// The index of an iteration, or of the one after the last.
  [[nodiscard]] std::uint64_t indexOf(std::uint64_t iteration) const {
    return iteration == trips ? end : first + (iteration * step);
  }
};

class Share {
public:
  static constexpr int MostDimensions = 16;

  void begin(Member &member, const Work &given);
  /// Gives the indices of its next piece, up to before `end`. Returns false if there is none.
  bool next(Member &member, std::uint64_t &first, std::uint64_t &end);
  /// Waits until the pieces before this one are done with their ordered constructs.
  void awaitTurn(const Member &member) const;
  void leavePiece(Member &member);

  // For a nest with dependences between its iterations, which count from 0 in each dimension.

  void beginNest(Member &member, unsigned rank, const std::uint64_t *counts, const void *site);
  void post(const std::uint64_t *iteration) const;
  void await(const std::uint64_t *iteration) const;
  [[nodiscard]] unsigned dimensions() const { return nestRank; }
  /// After a barrier.
  void releaseProgress(const Member &member);

private:
  [[nodiscard]] std::uint64_t guidedEnd(std::uint64_t start, int threads) const;
  [[nodiscard]] std::uint64_t positionOf(const std::uint64_t *iteration) const;

  Work work;
  std::uint64_t pieces = 0;
  /// The piece in hand, if it `hasPiece`, and the next that it may take.
  std::uint64_t piece = 0;
  std::uint64_t following = 0;
  bool hasPiece = false;
  /// With a guided schedule, the first iteration of `following`.
  std::uint64_t followingStart = 0;
  /// The numbers of piece 0 in Team::claim and in Region::turn.
  std::uint64_t firstClaim = 0;
  std::uint64_t firstTurn = 0;

  unsigned nestRank = 0;
  /// Only the first `nestRank` have values.
  std::array<std::uint64_t, MostDimensions> nestCounts;
  /// For each outermost iteration, `spacing` apart, the inner ones that are done.
  std::atomic<std::uint64_t> *progress = nullptr;
  std::uint64_t spacing = 1;
};

} // namespace quern::runtime::dsm
