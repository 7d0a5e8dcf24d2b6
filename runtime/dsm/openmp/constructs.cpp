// What GCC calls for regions, loops, sections and barriers. The names and arguments are libgomp's.
#include "../../profile/timers.h"
#include "region.h"

#include <cstdarg>

namespace quern::runtime::dsm {
namespace {

using std::uint64_t;
using Unsigned = unsigned long long;
using Outlined = void (*)(void *);

/// Stands for the one in the caller's Controls.
constexpr auto AtRunTime = Schedule{0};

enum Cancelled : std::uint8_t { Parallel = 1, Loop = 2, Sections = 4, Taskgroup = 8 };

Work scheduled(Work work, Schedule schedule, uint64_t chunk, bool isOrdered = false) {
  const Controls &controls = self().task->controls;
  work.schedule = schedule != AtRunTime ? schedule : Schedule{controls.schedule & ~MonotonicBit};
  work.chunk = schedule != AtRunTime ? chunk : controls.chunk;
  work.isOrdered = isOrdered;
  return work;
}

Work sections(unsigned count) {
  return scheduled(Work::of<uint64_t>(true, 1, uint64_t{count} + 1, 1), Schedule::Dynamic, 1);
}

void parallel(Outlined body, void *data, unsigned threads, const Work *work) {
  const profile::Timer<profile::Run> timer(reinterpret_cast<void (*)()>(body));
  Region region{body, data, reinterpret_cast<const void *>(body), work,
                static_cast<int>(std::min<unsigned>(threads, INT32_MAX))};
  runRegion(region);
}

template <typename Index> bool next(Index *first, Index *end) {
  Member &member = self();
  uint64_t from = 0;
  uint64_t to = 0;
  if (!member.share.next(member, from, to))
    return false;
  *first = static_cast<Index>(from);
  *end = static_cast<Index>(to);
  return true;
}

template <typename Index> bool start(const Work &work, Index *first, Index *end) {
  Member &member = self();
  member.share.begin(member, work);
  return next(first, end);
}

template <typename Index>
bool startNest(unsigned rank, const Index *counts, Schedule schedule, Index chunk, Index *first,
               Index *end, const void *site) {
  Member &member = self();
  member.share.beginNest(member, rank, reinterpret_cast<const uint64_t *>(counts), site);
  return start(scheduled(Work::of<Index>(true, 0, counts[0], 1), schedule, chunk), first, end);
}

void awaitIteration(uint64_t outermost, std::va_list others) {
  const Share &share = self().share;
  std::array<uint64_t, Share::MostDimensions> iteration; // NOLINT(*-member-init)
  iteration[0] = outermost;
  for (unsigned i = 1; i < share.dimensions(); ++i)
    iteration[i] = va_arg(others, uint64_t);
  share.await(iteration.data());
}

bool isCancelled(int construct) {
  const Member &member = self();
  if (!settings.mayCancel)
    return false;
  if ((construct & Taskgroup) != 0 && isGroupCancelled(*member.task))
    return true;
  return atomically([&] {
    return (construct & (Loop | Sections)) != 0
               ? member.region->cancelledShare == member.barriers + 1
               : member.region->isCancelled.load();
  });
}

bool endShare(const void *site) {
  Member &member = self();
  member.share.leavePiece(member);
  member.barrier(site);
  return isCancelled(Parallel);
}

/// Between nodes, the first to come would cost a message, and its writes another.
bool takesSingle(Member &member) {
  if (member.team == nullptr || member.team->spansNodes)
    return member.number == 0;
  const uint64_t number = member.claimable++;
  return member.claim(number, number + 1) == number;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define QUERN_SITE __builtin_return_address(0)
#define QUERN_WITH_CHUNK(Index) Index chunk,
#define QUERN_WITHOUT_CHUNK(Index)

/// `chunked` declares the parameter that `size` names, if there is one.
#define QUERN_LOOP(name, schedule, isOrdered, chunked, size)                                       \
  bool GOMP_loop_##name##_start(long first, long end, long step, chunked(long) long *from,         \
                                long *to) {                                                        \
    return start(scheduled(Work::of(step > 0, first, end, step), schedule, size, isOrdered), from, \
                 to);                                                                              \
  }                                                                                                \
  bool GOMP_loop_ull_##name##_start(bool ascends, Unsigned first, Unsigned end, Unsigned step,     \
                                    chunked(Unsigned) Unsigned *from, Unsigned *to) {              \
    return start(scheduled(Work::of(ascends, first, end, step), schedule, size, isOrdered), from,  \
                 to);                                                                              \
  }                                                                                                \
  bool GOMP_loop_##name##_next(long *from, long *to) { return next(from, to); }                    \
  bool GOMP_loop_ull_##name##_next(Unsigned *from, Unsigned *to) { return next(from, to); }

#define QUERN_UNORDERED(name, schedule, chunked, size)                                             \
  QUERN_LOOP(name, schedule, false, chunked, size)                                                 \
  void GOMP_parallel_loop_##name(Outlined body, void *data, unsigned threads, long first,          \
                                 long end, long step, chunked(long) unsigned /*flags*/) {          \
    const Work work = scheduled(Work::of(step > 0, first, end, step), schedule, size);             \
    parallel(body, data, threads, &work);                                                          \
  }

#define QUERN_SCHEDULE(name, schedule, chunked, size)                                              \
  QUERN_UNORDERED(name, schedule, chunked, size)                                                   \
  QUERN_UNORDERED(nonmonotonic_##name, schedule, chunked, size)                                    \
  QUERN_LOOP(ordered_##name, schedule, true, chunked, size)                                        \
  bool GOMP_loop_doacross_##name##_start(unsigned rank, long *counts, chunked(long) long *from,    \
                                         long *to) {                                               \
    return startNest<long>(rank, counts, schedule, size, from, to, QUERN_SITE);                    \
  }                                                                                                \
  bool GOMP_loop_ull_doacross_##name##_start(unsigned rank, Unsigned *counts,                      \
                                             chunked(Unsigned) Unsigned *from, Unsigned *to) {     \
    return startNest<Unsigned>(rank, counts, schedule, size, from, to, QUERN_SITE);                \
  }

#define QUERN_NEST(prefix)                                                                         \
  void prefix##_post(const uint64_t *iteration) { self().share.post(iteration); }                  \
  void prefix##_wait(uint64_t outermost, ...) {                                                    \
    std::va_list others;                                                                           \
    va_start(others, outermost);                                                                   \
    awaitIteration(outermost, others);                                                             \
    va_end(others);                                                                                \
  }

#define QUERN_END(prefix)                                                                          \
  void prefix##_end() { endShare(QUERN_SITE); }                                                    \
  bool prefix##_end_cancel() { return endShare(QUERN_SITE); }                                      \
  void prefix##_end_nowait() { self().share.leavePiece(self()); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

void GOMP_parallel(Outlined body, void *data, unsigned threads, unsigned /*flags*/) {
  parallel(body, data, threads, nullptr);
}

QUERN_SCHEDULE(static, Schedule::Static, QUERN_WITH_CHUNK, chunk)
QUERN_SCHEDULE(dynamic, Schedule::Dynamic, QUERN_WITH_CHUNK, chunk)
QUERN_SCHEDULE(guided, Schedule::Guided, QUERN_WITH_CHUNK, chunk)
QUERN_SCHEDULE(runtime, AtRunTime, QUERN_WITHOUT_CHUNK, 0)
QUERN_UNORDERED(maybe_nonmonotonic_runtime, AtRunTime, QUERN_WITHOUT_CHUNK, 0)
QUERN_NEST(GOMP_doacross)
QUERN_NEST(GOMP_doacross_ull)
QUERN_END(GOMP_loop)
QUERN_END(GOMP_sections)

void GOMP_ordered_start() { self().share.awaitTurn(self()); }
void GOMP_ordered_end() {}

void GOMP_parallel_sections(Outlined body, void *data, unsigned threads, unsigned count,
                            unsigned /*flags*/) {
  const Work work = sections(count);
  parallel(body, data, threads, &work);
}

unsigned GOMP_sections_next() {
  unsigned first = 0;
  unsigned end = 0;
  return next(&first, &end) ? first : 0;
}

unsigned GOMP_sections_start(unsigned count) {
  self().share.begin(self(), sections(count));
  return GOMP_sections_next();
}

bool GOMP_single_start() { return takesSingle(self()); }

void *GOMP_single_copy_start() {
  return takesSingle(self()) ? nullptr : self().pass(false, nullptr, QUERN_SITE);
}

void GOMP_single_copy_end(void *data) { self().pass(true, data, QUERN_SITE); }

void GOMP_barrier() { self().barrier(QUERN_SITE); }

bool GOMP_barrier_cancel() {
  self().barrier(QUERN_SITE);
  return isCancelled(Parallel);
}

bool GOMP_cancellation_point(int construct) { return isCancelled(construct); }

bool GOMP_cancel(int construct, bool cancels) {
  Member &member = self();
  if (!settings.mayCancel || !cancels)
    return isCancelled(construct);
  if ((construct & Taskgroup) != 0)
    cancelGroup(*member.task);
  else if ((construct & Parallel) != 0)
    atomically([&] { return member.region->isCancelled = true; });
  else
    atomically([&] { return member.region->cancelledShare = member.barriers + 1; });
  return true;
}
}

} // namespace quern::runtime::dsm
