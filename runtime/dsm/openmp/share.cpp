#include "share.h"

#include "../memory/heap.h"
#include "../roster.h"
#include "region.h"

namespace quern::runtime::dsm {

using std::uint64_t;

uint64_t Share::guidedEnd(uint64_t start, int threads) const {
  const uint64_t left = work.trips - start;
  return start + std::min(std::max(((left - 1) / threads) + 1, work.chunk), left);
}

void Share::begin(Member &member, const Work &given) {
  work = given;
  if (work.schedule == Schedule::Auto)
    work.chunk = 0;
  if (member.threads == 1 || work.schedule == Schedule::Auto)
    work.schedule = Schedule::Static;
  const bool isStatic = work.schedule == Schedule::Static;
  work.chunk = std::max<uint64_t>(work.chunk, isStatic ? 0 : 1);
  pieces = 0;
  if (work.schedule == Schedule::Guided)
    for (uint64_t start = 0; start < work.trips; ++pieces)
      start = guidedEnd(start, member.threads);
  else if (work.trips > 0)
    pieces = work.chunk == 0 ? std::min<uint64_t>(work.trips, member.threads)
                             : ((work.trips - 1) / work.chunk) + 1;
  hasPiece = false;
  following = isStatic ? member.number : 0;
  followingStart = 0;
  firstClaim = std::exchange(member.claimable, member.claimable + (isStatic ? 0 : pieces));
  firstTurn = std::exchange(member.turns, member.turns + (work.isOrdered ? pieces : 0));
}

bool Share::next(Member &member, uint64_t &first, uint64_t &end) {
  leavePiece(member);
  piece = work.schedule == Schedule::Static || following >= pieces
              ? following
              : member.claim(firstClaim, firstClaim + pieces) - firstClaim;
  if (piece >= pieces)
    return false;
  uint64_t start = piece * work.chunk;
  uint64_t stop = start + std::min(work.chunk, work.trips - start);
  if (work.schedule == Schedule::Guided) {
    for (; following <= piece; ++following)
      start = std::exchange(followingStart, guidedEnd(followingStart, member.threads));
    stop = followingStart;
  } else if (work.chunk == 0) {
    // As the compiler divides a loop itself, so that NOWAIT holds between the two kinds.
    const uint64_t each = work.trips / member.threads;
    const uint64_t more = work.trips % member.threads;
    start = (piece * each) + std::min(piece, more);
    stop = start + each + (piece < more ? 1 : 0);
  }
  following = piece + (work.schedule == Schedule::Static ? member.threads : 1);
  first = work.indexOf(start);
  end = work.indexOf(stop);
  return hasPiece = true;
}

void Share::awaitTurn(const Member &member) const {
  if (member.threads > 1 && hasPiece)
    awaitAtomically([&] { return member.region->turn.load() == firstTurn + piece; });
}

void Share::leavePiece(Member &member) {
  if (hasPiece && work.isOrdered && member.threads > 1) {
    awaitTurn(member);
    atomically([&] { return ++member.region->turn; });
  }
  hasPiece = false;
}

void Share::beginNest(Member &member, unsigned rank, const uint64_t *counts, const void *site) {
  constexpr uint64_t MostSpaced = uint64_t{1} << 16;
  if (rank > MostDimensions)
    fail("an ordered nest has too many loops");
  nestRank = rank;
  std::copy_n(counts, rank, nestCounts.begin());
  if (member.threads == 1)
    return;
  spacing = counts[0] <= MostSpaced && !quern_dsm_is_paged ? CacheLine / sizeof *progress : 1;
  const bool gives = member.number == 0;
  void *const fresh = member.pass(
      gives,
      gives ? allocateOrFail(counts[0] * spacing * sizeof *progress, CacheLine, true) : nullptr,
      site);
  releaseProgress(member);
  progress = static_cast<std::atomic<uint64_t> *>(fresh);
}

void Share::releaseProgress(const Member &member) {
  if (progress != nullptr && member.number == 0)
    release(progress);
}

uint64_t Share::positionOf(const uint64_t *iteration) const {
  uint64_t position = 0;
  for (unsigned i = 1; i < nestRank; ++i)
    position = (position * nestCounts[i]) + iteration[i];
  return position;
}

void Share::post(const uint64_t *iteration) const {
  if (progress != nullptr)
    atomically([&] {
      progress[iteration[0] * spacing].store(positionOf(iteration) + 1, std::memory_order_release);
      return 0;
    });
}

void Share::await(const uint64_t *iteration) const {
  if (progress != nullptr)
    awaitAtomically(
        [&] { return progress[iteration[0] * spacing].load() > positionOf(iteration); });
}

} // namespace quern::runtime::dsm
