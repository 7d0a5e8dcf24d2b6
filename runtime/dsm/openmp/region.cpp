#include "region.h"

#include "../../profile/timers.h"
#include "../memory/heap.h"
#include "../node.h"
#include "../threads.h"

#include <mutex>

namespace quern::runtime::dsm {
namespace {

/// A thread that waits to be made a member.
struct alignas(2 * CacheLine) Seat {
  Events bell;
  Region *region = nullptr;
  Team *team = nullptr;
  int number = 0;
  /// It counts the thread's work in a profile, or is -1.
  int track = -1;
  /// Counts the regions that it has left.
  Events departures;
};

/// The outermost active region uses the first half in order, so that threads keep their numbers.
/// Regions inside it use the other half.
struct Seats {
  std::vector<Seat *> fixed{nullptr};
  std::mutex mutex;
  std::vector<Seat *> idle;
  int spares = 0;
};

thread_local bool isMainThread = false;
thread_local Region outermostRegion;
thread_local Member outermostMember;

Seats &seats() {
  static Seats &all = *new Seats;
  return all;
}

/// The address just after, which is no other region's.
const void *endOf(const void *site) { return static_cast<const char *>(site) + 1; }

void takePart(Region &region, Team *team, int number, int track) {
  Member member{&region, team, number, region.threads};
  member.generation = team != nullptr ? team->generation.load(std::memory_order_relaxed) : 0;
  member.implicit.controls = region.controls;
  member.task = &member.implicit;
  Member *const outer = std::exchange(innermostMember, &member);
  const void *const site = endOf(region.site);
  if (number != 0)
    adoptFloatState({region.floatState.control, readFloatState().raised});
  if (region.work != nullptr)
    member.share.begin(member, *region.work);
  if (track >= 0) {
    const profile::Timer<profile::Work> timer(track);
    region.body(region.data);
  } else {
    region.body(region.data);
  }
  while (team != nullptr && !team->barrier(member, site, true))
    continue;
  member.share.releaseProgress(member);
  innermostMember = outer;
}

[[noreturn]] void sit(void *given) {
  Seat &seat = *static_cast<Seat *>(given);
  for (std::uint32_t seen = 0, crowded = 1;; ++seen) {
    seat.bell.await(crowded != 0, seen);
    crowded = seat.team->isCrowded ? 1 : 0;
    takePart(*seat.region, seat.team, seat.number, seat.track);
    seat.departures.add();
  }
}

Seat *makeSeat(int index) {
  auto *const seat = new Seat;
  startThread(index, sit, seat);
  return seat;
}

void invite(Seat &seat, Region &region, Team &team, int number, int track) {
  seat.region = &region;
  seat.team = &team;
  seat.number = number;
  seat.track = track;
  seat.bell.add();
}

void formNodeTeam(int threads) {
  const bool spans = quern_dsm_is_paged && threads > roster->job.threads.front();
  node().team.form(quern_dsm_is_paged ? roster->seatsFor(threads) : threads, spans,
                   roster->job.isCrowded || threads > roster->total());
}

/// For a rank's first thread, which brings in its others.
void leadSeats(Region &region, int count) {
  std::vector<Seat *> &fixed = seats().fixed;
  for (int index = 1; index < count; ++index) {
    if (index == static_cast<int>(fixed.size()))
      fixed.push_back(makeSeat(index));
    invite(*fixed[index], region, node().team, roster->numberAt(index), index);
  }
  takePart(region, &node().team, roster->numberAt(0), 0);
}

void runOnAllRanks(Region &region, const Needs &needs) {
  const int count = roster->seatsFor(region.threads);
  const profile::Timer<profile::Round> round(count);
  formNodeTeam(region.threads);
  const auto run = [&] {
    if (region.threads > roster->own())
      memory->start({&region, region.site, region.threads}, needs);
    leadSeats(region, count);
    return 0;
  };
  // The C library hands its own variables to the kernel.
  if (quern_dsm_is_paged)
    onFreshPages(run);
  else
    run();
}

std::vector<Seat *> takeSpares(int wanted) {
  Seats &all = seats();
  const std::lock_guard guard(all.mutex);
  while (static_cast<int>(all.idle.size()) < wanted && all.spares < space.seats / 2)
    all.idle.push_back(makeSeat((space.seats / 2) + all.spares++));
  const auto first =
      all.idle.end() - std::min<std::ptrdiff_t>(wanted, all.idle.end() - all.idle.begin());
  std::vector<Seat *> taken(first, all.idle.end());
  all.idle.erase(first, all.idle.end());
  return taken;
}

void runOnThisRank(Region &region) {
  const std::vector<Seat *> helpers = takeSpares(region.threads - 1);
  region.threads = static_cast<int>(helpers.size()) + 1;
  Team team;
  team.form(region.threads, false, true);
  for (int number = 1; number < region.threads; ++number)
    invite(*helpers[number - 1], region, team, number, -1);
  takePart(region, &team, 0, -1);
  for (Seat *const seat : helpers)
    seat->departures.await(true, seat->bell.count() - 1);
  const std::lock_guard guard(seats().mutex);
  seats().idle.insert(seats().idle.end(), helpers.begin(), helpers.end());
}

} // namespace

Member &enterOutermost() {
  outermostMember.region = &outermostRegion;
  outermostMember.implicit.controls = settings.controls;
  outermostMember.task = &outermostMember.implicit;
  return *(innermostMember = &outermostMember);
}

void *Member::pass(bool gives, void *value, const void *site) {
  void *&place = region->passed[passes++ % 2];
  if (gives)
    place = value;
  barrier(site);
  return place;
}

bool leadsRanks() { return isMainThread && self().region->activeLevel == 0; }

int defaultThreads() {
  const int chosen = self().task->controls.threads;
  return chosen > 0 ? chosen : leadsRanks() ? roster->total() : roster->own();
}

void runRegion(Region &region, const Needs &needs) {
  const Member &outer = self();
  const int most =
      std::min(settings.threadLimit, space.seats / 2 / roster->mostThreads * roster->total());
  region.controls = outer.task->controls;
  if (outer.region->activeLevel >= region.controls.activeLevels)
    region.threads = 1;
  region.threads = std::min(region.threads > 0 ? region.threads : defaultThreads(), most);
  region.level = outer.region->level + 1;
  region.activeLevel = outer.region->activeLevel + (region.threads > 1 ? 1 : 0);
  region.outer = outer.region;
  region.outerNumber = outer.number;
  region.floatState = readFloatState();
  if (const int listed = listedThreads(region.level); listed > 0)
    region.controls.threads = listed;
  if (region.threads == 1)
    takePart(region, nullptr, 0, -1);
  else if (leadsRanks())
    runOnAllRanks(region, needs);
  else
    runOnThisRank(region);
}

void becomeMainThread() { isMainThread = true; }

void followRegions(void * /*unused*/) {
  for (;;) {
    const Start start = memory->awaitStart();
    const int count = roster->seatsFor(start.threads);
    if (quern_dsm_is_paged)
      formNodeTeam(start.threads);
    if (count > 0)
      leadSeats(*start.region, count);
    else
      while (!memory->meet(nullptr, true))
        continue;
  }
}

} // namespace quern::runtime::dsm
