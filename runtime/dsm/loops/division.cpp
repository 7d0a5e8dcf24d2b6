#include "division.h"

#include "../../mpi/governor.h"
#include "../../profile/record.h"
#include "../../threads/faults.h"
#include "../../threads/team.h"
#include "../../threads/turn.h"
#include "../memory/heap.h"
#include "../openmp/region.h"
#include "../roster.h"
#include "../threads.h"

namespace quern::runtime::dsm {
namespace {

/// Keeps loops whose pages go back and forth from running much slower than on rank 0 alone.
class Judge {
public:
  bool rests() {
    // The first runs pay for spreading the data.
    constexpr int FewRuns = 16;
    note(std::exchange(lost, memory->secondsLost()) - memory->secondsLost());
    const bool isResting = governor.rests(mpi::seconds(), runs > FewRuns && lately < 0);
    runs = isResting ? 0 : runs + 1;
    return isResting;
  }

  /// The main thread has worked for `own` of the `elapsed` seconds of a run.
  void ran(double own, double elapsed) {
    lost = memory->secondsLost();
    note((own * roster->total() / roster->own()) - elapsed);
  }

private:
  void note(double saved) {
    constexpr double Fading = 0.95;
    governor.gain(saved);
    lately = (lately * Fading) + saved;
  }

  mpi::Governor governor{mpi::seconds()};
  double lost = 0;
  double lately = 0;
  int runs = 0;
};

Judge &judge() {
  static Judge own;
  return own;
}

/// It stands still while the rank moves data.
double workingClock() {
  const OwnArithmetic own;
  return mpi::seconds() - memory->secondsLost();
}

/// When the thread began and ended its last part, by that clock.
thread_local std::array<double, 2> lastPart;

} // namespace

bool mayDivide(Body site, const LoopShape &shape) {
  // A region on pages costs about as much as so many operations.
  constexpr int64_t LeastPagedWork = 100'000;
  if (roster->workers.size() == 1 || shape.keepsOutput || !leadsRanks() || !leadsTeam())
    return false;
  // Forcing is for tests, which a loop that is entered a million times would only hold up.
  constexpr int64_t MostForced = 64;
  static auto &shortRuns = *new std::map<Body, int64_t>;
  if ((shape.flags & Forced) != 0)
    return shape.work >= LeastPagedWork || ++shortRuns[site] <= MostForced;
  if (!quern_dsm_is_paged)
    return true;
  const OwnArithmetic own;
  return shape.work >= LeastPagedWork && !judge().rests();
}

Division::Division(const void *site, Range chunks, int64_t flags)
    : site(site), chunks(chunks), flags(flags) {
  constexpr int64_t UnevenPieces = 8;
  pieces = std::min(chunks.size(), roster->total() * ((flags & Uneven) != 0 ? UnevenPieces : 1));
}

Range Division::chunksOf(int64_t piece) const {
  return {chunks.begin + (chunks.size() * piece / pieces),
          chunks.begin + (chunks.size() * (piece + 1) / pieces)};
}

void Division::takePart(void *given) {
  Division &division = *static_cast<Division *>(given);
  const Member &member = self();
  const FloatState start = member.region->floatState;
  const bool isTimed = quern_dsm_is_paged && member.number == 0;
  lastPart[0] = isTimed ? workingClock() : 0;
  adoptFloatState(start);
  const bool claims =
      !quern_dsm_is_paged && member.team != nullptr && division.pieces > member.threads;
  if (division.done != nullptr && member.number == roster->numberAt(0))
    deferFaults();
  for (int64_t piece = member.number; piece < division.pieces;
       piece = claims ? static_cast<int64_t>(member.claim(member.threads, division.pieces))
                      : piece + member.threads) {
    const Turn turn(division.done, division.done != nullptr ? static_cast<int>(piece) : 0, nullptr);
    division.runPiece(division.context, piece);
    if (division.done != nullptr)
      atomically([&] { return division.done[piece] = true; });
  }
  if (const std::uint64_t more = readFloatState().raised & ~start.raised;
      more != 0 && member.number != 0)
    atomically([&] { return division.raised.fetch_or(more); });
  lastPart[1] = isTimed ? workingClock() : 0;
}

void Division::runAll(const Needs &needs) {
  const SharedBlock marks = sharedBlock((flags & MayStop) != 0 ? pieces : 0, true);
  done = reinterpret_cast<std::atomic<bool> *>(marks.get());
  const int64_t start = quern_dsm_is_paged ? profile::now() : 0;
  Region region{takePart, this, site, nullptr,
                static_cast<int>(std::min<int64_t>(pieces, roster->total()))};
  runRegion(region, needs);
  if (quern_dsm_is_paged) {
    const OwnArithmetic own;
    judge().ran(lastPart[1] - lastPart[0], static_cast<double>(profile::now() - start) / 1e9);
  }
  FloatState merged = readFloatState();
  merged.raised |= raised;
  adoptFloatState(merged);
}

SharedBlock sharedBlock(int64_t bytes, bool clears) {
  return {bytes > 0 ? static_cast<char *>(allocateOrFail(bytes, CacheLine, clears)) : nullptr,
          release};
}

} // namespace quern::runtime::dsm
