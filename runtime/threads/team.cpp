#include "team.h"

#include <algorithm>
#include <csignal>
#include <pthread.h>
#include <sys/mman.h>

// NOLINTNEXTLINE(readability-identifier-naming): OpenMP's name.
extern "C" [[gnu::weak]] int omp_in_parallel();

namespace quern::runtime {
namespace {

Crew team;
std::atomic<bool> taken{false};
int processors = 0;
int givenSize = 0;
bool hasRivals = false;
std::array<int, MaxThreads> numbers;
Events formed;

/// It has asked for the team, or is a worker.
thread_local bool isKnown = false;
/// The crew that it may start a region on, if any.
thread_local Crew *led = nullptr;

void *work(void *number) {
  isKnown = true;
  formed.await(true, 0);
  const int member = *static_cast<int *>(number);
  for (Crew::Ticket ticket = 0;;) {
    ticket = team.await(ticket);
    team.help(ticket, member);
  }
}

bool startWorker(int &member) {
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
  processors = usableProcessors();
  const int requested = givenSize > 0 ? givenSize : requestedThreads();
  const int wanted = requested > 0 ? requested : processors;

  // Workers inherit this mask, which leaves them only the signals that they cause themselves.
  sigset_t blocked;
  sigset_t original;
  sigfillset(&blocked);
  for (const int own :
       {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPIPE, SIGXFSZ, SIGPROF})
    sigdelset(&blocked, own);
  pthread_sigmask(SIG_BLOCK, &blocked, &original);
  int size = 1;
  while (size < wanted && startWorker(numbers[size] = size))
    ++size;
  team.form(size, hasRivals || wanted > processors);
  formed.add();
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
}

[[gnu::constructor]] void watchForFork() {
  pthread_atfork(nullptr, nullptr, [] {
    taken.store(true);
    isKnown = true;
    led = nullptr;
  });
}

} // namespace

int availableThreads() {
  if ((isKnown && led == nullptr) || (omp_in_parallel != nullptr && omp_in_parallel() != 0))
    return 1;
  if (!isKnown) {
    isKnown = true;
    if (taken.exchange(true))
      return 1;
    startTeam();
    led = &team;
  }
  return led->size();
}

int threadsWorth(std::int64_t work) {
  // A new thread may take a few milliseconds to get a processor.
  thread_local std::int64_t unpaid = 4'000'000;
  unpaid -= std::min(unpaid, work);
  return isKnown || unpaid == 0 ? availableThreads() : 1;
}

void sizeTeam(int threads, bool isCrowded) {
  givenSize = threads;
  hasRivals = isCrowded;
}

bool leadsTeam() {
  availableThreads();
  return led == &team && (omp_in_parallel == nullptr || omp_in_parallel() == 0);
}

int runningThreads() { return std::min(team.size(), processors); }

Crew &ownCrew() { return *led; }

void runOnTeam(const Region &region) {
  Crew *const crew = led;
  led = nullptr;
  crew->run(region);
  led = crew;
}

void remindTeam() { team.remind(); }

Leadership::Leadership(Crew &group) { led = &group; }

Leadership::~Leadership() { led = nullptr; }

} // namespace quern::runtime
