#include "waiting.h"

#include <climits>
#include <ctime>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace quern::runtime {
namespace {

constexpr unsigned SpinsPerClockReading = 128;
/// Other processes may want the processor even when the team alone does not crowd it.
constexpr std::int64_t YieldAfterNanoseconds = 50'000;
constexpr std::int64_t SleepAfterNanoseconds = 2'000'000;

std::int64_t nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * 1'000'000'000) + now.tv_nsec;
}

} // namespace

bool Patience::pass() {
  relax();
  if (!crowded && ++spins % SpinsPerClockReading != 0)
    return true;
  const std::int64_t now = nanoseconds();
  if (startNanoseconds == 0)
    startNanoseconds = now;
  if (crowded || now - startNanoseconds > YieldAfterNanoseconds)
    sched_yield();
  return now - startNanoseconds < SleepAfterNanoseconds;
}

void Bell::sleep() { syscall(SYS_futex, &hasSleeper, FUTEX_WAIT_PRIVATE, 1, nullptr, nullptr, 0); }

void Bell::wakeAll() {
  hasSleeper.store(0);
  syscall(SYS_futex, &hasSleeper, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

} // namespace quern::runtime
