// Samples the main thread's stack outside parallel loops. `quern profile` preloads this library,
// because a program with no parallel loop has no runtime, and is the one that most needs a profile.
#include "../profile/attach.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <execinfo.h>
#include <unistd.h>

namespace quern::runtime::profile {
namespace {

constexpr std::int64_t Period = 1'000'000;

Record *record = nullptr;
Image image;
timer_t timer{};

/// Not inlined, so that it is known how many frames lie above the interrupted one.
[[gnu::noinline]] Stack interruptedStack() {
  // This function, the handler, and the code that returns from a signal.
  constexpr int Interrupted = 3;
  std::array<void *, std::size_t{2} * MaxFrames> addresses{};
  const int depth = backtrace(addresses.data(), addresses.size());
  Stack stack{};
  for (int i = Interrupted, kept = 0; i < depth && kept < MaxFrames; ++i) {
    // A return address may belong to the line after the call.
    const auto address = reinterpret_cast<std::uint64_t>(addresses[i]) - (i > Interrupted ? 1 : 0);
    if (image.holds(address))
      stack.frames[kept++] = address - image.bias;
  }
  return stack;
}

void takeSample(int /*signal*/, siginfo_t *info, void * /*context*/) {
  if (record->runBegin.load(std::memory_order_relaxed) != 0)
    return;
  const int savedError = errno;
  const Stack stack = interruptedStack();
  std::uint64_t key = 0;
  for (const std::uint64_t frame : stack.frames)
    key = (key * 31) + frame;
  Stack *entry = findEntry(record->stacks, key, [&](const Stack &other) {
    return other.time == 0 || other.frames == stack.frames;
  });
  if (entry != nullptr) {
    // The kernel looks at the timer only on its own ticks, which may be several periods apart.
    const std::int64_t time = Period * (1 + std::int64_t{info->si_overrun});
    const std::int64_t end = now();
    entry->frames = stack.frames;
    entry->time += time;
    record->add({end - time, end, static_cast<std::uint32_t>(entry - record->stacks.data()), 0,
                 SpanKind::Sample});
  }
  errno = savedError;
}

/// The timer counts the thread's processor time, so it does not cut a sleep short.
bool startTimer() {
  // The first call loads the unwinder, which a signal handler must not do.
  void *unused = nullptr;
  backtrace(&unused, 1);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = sampleSignal();
  event._sigev_un._tid = gettid();
  struct sigaction action{};
  action.sa_sigaction = takeSample;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  constexpr itimerspec Every{{0, Period}, {0, Period}};
  return sigaction(event.sigev_signo, &action, nullptr) == 0 &&
         timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0 &&
         timer_settime(timer, 0, &Every, nullptr) == 0;
}

/// Quern added this library at the end of the list.
void leavePreloadList() {
  char *list = std::getenv("LD_PRELOAD");
  if (char *last = list != nullptr ? std::strrchr(list, ':') : nullptr)
    *last = '\0';
  else
    unsetenv("LD_PRELOAD");
}

[[gnu::constructor]] void switchOn() {
  record = attach();
  if (record == nullptr || record->hasSamples.exchange(true))
    return;
  const int savedError = errno;
  leavePreloadList();
  image = programImage();
  record->hasSamples = startTimer();
  errno = savedError;
}

} // namespace

/// For a runtime that runs the program on another thread than the first.
extern "C" [[gnu::visibility("default")]] void quern_sample_this_thread() {
  if (record != nullptr && record->hasSamples && timer_delete(timer) == 0)
    record->hasSamples = startTimer();
}

} // namespace quern::runtime::profile
