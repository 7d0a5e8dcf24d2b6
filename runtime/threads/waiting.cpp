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

/// The word may be in memory that processes share.
void sleepWhile(std::atomic<std::uint32_t> &word, std::uint32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT, value, nullptr, nullptr, 0);
}

void wakeSleepers(std::atomic<std::uint32_t> &word) {
  syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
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

void Bell::sleep() { sleepWhile(hasSleeper, 1); }

void Bell::wakeAll() {
  hasSleeper.store(0);
  wakeSleepers(hasSleeper);
}

void Events::add() {
  events.fetch_add(1);
  if (sleepers.load() != 0)
    wakeSleepers(events);
}

void Events::await(bool crowded, std::uint32_t seen) {
  for (Patience patience(crowded); count() == seen;)
    if (!patience.pass())
      sleep(seen);
}

void Events::sleep(std::uint32_t seen) {
  sleepers.fetch_add(1);
  while (count() == seen)
    sleepWhile(events, seen);
  sleepers.fetch_sub(1);
}

} // namespace quern::runtime
