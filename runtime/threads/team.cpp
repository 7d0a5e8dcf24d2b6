#include "team.h"

#include "../profile/timers.h"
#include "float_state.h"
#include "machine.h"
#include "waiting.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>
#include <pthread.h>
#include <sys/mman.h>

// NOLINTNEXTLINE(readability-identifier-naming): OpenMP's name.
extern "C" [[gnu::weak]] int omp_in_parallel();

namespace quern::runtime {
namespace {

/// A region's serial number above a count of chunks. Having both in one word keeps a member that is
/// late for one region from claiming a chunk of the next.
using Ticket = std::uint64_t;
constexpr Ticket CountMask = MaxRegionChunks;
constexpr int countOf(Ticket ticket) { return static_cast<int>(ticket & CountMask); }
constexpr Ticket serialOf(Ticket ticket) { return ticket & ~CountMask; }

/// Processors fetch lines in pairs.
constexpr int Apart = 2 * CacheLine;

/// What the owner tells the workers. All but `ticket` may be read only while holding a chunk.
struct alignas(Apart) Announcement {
  /// Counts the chunks of the region.
  std::atomic<Ticket> ticket{0};
  Region region{};
  FloatState floatState;
  Bell bell;
};

/// What the workers tell the owner.
struct alignas(Apart) Progress {
  /// The chunks that workers have finished, in all regions so far.
  std::atomic<std::uint64_t> finished{0};
  std::atomic<std::uint64_t> raised{0};
  Bell bell;
};

struct alignas(Apart) Member {
  /// Counts the chunks claimed from its range. An earlier region's ticket stands for none, so that
  /// the owner need not touch this line to start a region.
  std::atomic<Ticket> claimed{0};
};

struct alignas(Apart) Team {
  std::atomic<bool> taken{false};
  int size = 0;
  int processors = 0;
  bool crowded = false;
  Announcement announcement;
  Progress progress;
  /// The owner's own copies of `announcement.ticket` and of what `progress.finished` will reach.
  Ticket lastTicket = 0;
  std::uint64_t expected = 0;
  std::array<Member, MaxThreads> members;
  /// Kept only in a region that may stop.
  std::array<std::atomic<bool>, MaxRegionChunks> chunkDone{};
};

enum class Role : std::uint8_t { Unknown, Owner, Alone };

Team team;
thread_local Role role = Role::Unknown;
/// The chunk that this thread runs in a region that may stop, and otherwise 0.
thread_local std::atomic<int> stoppableChunk{0};

int membersFor(Ticket ticket) { return std::min(team.size, countOf(ticket)); }

/// The next chunk in the range of `home`, or -1 if the region has none left there.
int claim(Ticket ticket, int home) {
  const int members = membersFor(ticket);
  const int begin = countOf(ticket) * home / members;
  const int end = countOf(ticket) * (home + 1) / members;
  std::atomic<Ticket> &claimed = team.members[home].claimed;
  Ticket seen = claimed.load(std::memory_order_relaxed);
  while (true) {
    const Ticket current = std::max(seen, serialOf(ticket));
    if (serialOf(current) != serialOf(ticket) || begin + countOf(current) == end)
      return -1;
    if (claimed.compare_exchange_weak(seen, current + 1, std::memory_order_relaxed))
      return begin + countOf(current);
  }
}

/// Runs `chunk`, unless it is -1, and what else is left in the range of `home`. Returns how many.
int drain(const Region &region, Ticket ticket, int member, int home, int chunk) {
  if (chunk < 0)
    return 0;
  const profile::Timer<profile::Work> timer(member);
  int count = 0;
  for (; chunk >= 0; chunk = claim(ticket, home), ++count) {
    if (region.mayStop)
      stoppableChunk.store(chunk, std::memory_order_relaxed);
    region.runChunk(region.context, member, chunk);
    if (region.mayStop) {
      stoppableChunk.store(0, std::memory_order_relaxed);
      team.chunkDone[chunk].store(true, std::memory_order_release);
    }
  }
  return count;
}

void help(Ticket ticket, int member, int home) {
  const int chunk = claim(ticket, home);
  if (chunk < 0)
    return;
  const Region region = team.announcement.region;
  const FloatState given = team.announcement.floatState;
  adoptFloatState(given);
  const int count = drain(region, ticket, member, home, chunk);
  if (const std::uint64_t raised = readFloatState().raised & ~given.raised)
    team.progress.raised.fetch_or(raised, std::memory_order_relaxed);
  team.progress.finished.fetch_add(count);
  team.progress.bell.ring();
}

void *work(void *self) {
  role = Role::Alone;
  const auto member = static_cast<int>(static_cast<Member *>(self) - team.members.data());
  for (Ticket ticket = 0;;) {
    team.announcement.bell.await(team.crowded,
                                 [&] { return team.announcement.ticket.load() != ticket; });
    ticket = team.announcement.ticket.load();
    const int members = membersFor(ticket);
    if (member >= members)
      continue;
    // With one chunk each, looking at the others' lines would only slow their next claim.
    const int homes = countOf(ticket) > members ? members : 1;
    for (int i = 0; i < homes; ++i)
      help(ticket, member, (member + i) % members);
  }
}

bool startWorker(Member &member) {
  constexpr std::size_t GuardBytes = std::size_t{1} << 20;
  const std::size_t bytes = ((workerStackBytes() / GuardBytes) + 2) * GuardBytes;
  void *stack = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED)
    return false;
  mprotect(stack, GuardBytes, PROT_NONE);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, static_cast<char *>(stack) + GuardBytes, bytes - GuardBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, work, &member) == 0;
  pthread_attr_destroy(&attributes);
  if (!started)
    munmap(stack, bytes);
  return started;
}

/// The team is smaller than asked for if the system refuses a thread.
void startTeam() {
  const int processors = usableProcessors();
  const int requested = requestedThreads();
  const int wanted = requested > 0 ? requested : processors;
  team.processors = processors;
  team.crowded = wanted > processors;

  // Workers inherit this mask, which leaves them only the signals that they cause themselves.
  sigset_t blocked;
  sigset_t original;
  sigfillset(&blocked);
  for (const int own :
       {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPIPE, SIGXFSZ, SIGPROF})
    sigdelset(&blocked, own);
  pthread_sigmask(SIG_BLOCK, &blocked, &original);
  team.size = 1;
  while (team.size < wanted && startWorker(team.members[team.size]))
    ++team.size;
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
}

[[gnu::constructor]] void watchForFork() {
  pthread_atfork(nullptr, nullptr, [] {
    team.taken.store(true);
    role = Role::Alone;
  });
}

/// Gives workers that are about to finish the time to do so.
bool finishesSoon(std::uint64_t expected) {
  constexpr int Spins = 48;
  for (int i = 0; i < Spins; ++i) {
    if (team.progress.finished.load() == expected)
      return true;
    relax();
  }
  return false;
}

} // namespace

int availableThreads() {
  if (role == Role::Alone || (omp_in_parallel != nullptr && omp_in_parallel() != 0))
    return 1;
  if (role == Role::Unknown) {
    role = Role::Alone;
    if (team.taken.exchange(true))
      return 1;
    startTeam();
    role = Role::Owner;
  }
  return team.size;
}

int runningThreads() { return std::min(team.size, team.processors); }

void runOnTeam(const Region &region) {
  const profile::Timer<profile::Round> timer(team.size);
  role = Role::Alone;
  if (region.mayStop)
    for (int chunk = 0; chunk < region.chunks; ++chunk)
      team.chunkDone[chunk].store(false, std::memory_order_relaxed);
  const FloatState floatState = readFloatState();
  const Ticket ticket = (team.lastTicket | CountMask) + 1 + region.chunks;
  team.lastTicket = ticket;
  team.announcement.region = region;
  team.announcement.floatState = floatState;
  team.announcement.ticket.store(ticket);
  team.announcement.bell.ring();

  // The owner claims in ascending order, so the earliest unfinished chunk is always either running
  // or the owner's next. That is why waiting for earlier chunks cannot deadlock.
  const int members = membersFor(ticket);
  team.expected += region.chunks - drain(region, ticket, 0, 0, claim(ticket, 0));
  if (region.chunks > members || !finishesSoon(team.expected)) {
    for (int home = 1; home < members; ++home)
      team.expected -= drain(region, ticket, 0, home, claim(ticket, home));
    team.progress.bell.await(team.crowded,
                             [] { return team.progress.finished.load() == team.expected; });
  }

  if (team.progress.raised.load(std::memory_order_relaxed) != 0) {
    FloatState merged = readFloatState();
    merged.raised |= team.progress.raised.exchange(0, std::memory_order_relaxed);
    adoptFloatState(merged);
  }
  role = Role::Owner;
}

void awaitEarlierChunks() {
  constexpr timespec Nap{0, 100'000};
  const profile::Timer<profile::Wait> timer;
  const int own = stoppableChunk.load(std::memory_order_relaxed);
  for (int chunk = 0; chunk < own; ++chunk)
    while (!team.chunkDone[chunk].load(std::memory_order_acquire))
      nanosleep(&Nap, nullptr);
}

} // namespace quern::runtime
