// All arithmetic here is on integers, which leaves the program's floating-point flags alone.
#include "timers.h"

#include "../threads/machine.h"
#include "attach.h"

#include <algorithm>
#include <pthread.h>

namespace quern::runtime::profile {

bool isOn = false;

namespace {

using std::int64_t;

struct alignas(2 * CacheLine) Member {
  /// In the present round.
  int64_t working;
  int64_t workBegin;
  int64_t waitBegin;
};

Record *record = nullptr;
std::uint64_t bias = 0;
std::array<Member, MaxThreads> members;
thread_local bool isMainThread = false;
/// Null unless this thread is at Work.
thread_local Member *self = nullptr;

/// It comes before the user's constructors. A shared library's copy of the runtime stays off.
[[gnu::constructor(101)]] void switchOn() {
  record = attach();
  if (record == nullptr)
    return;
  const Image image = programImage();
  if (!image.holds(reinterpret_cast<std::uint64_t>(&isOn)) || record->hasRuns.exchange(true))
    return;
  bias = image.bias;
  isMainThread = isOn = true;
  pthread_atfork(nullptr, nullptr, [] { isOn = false; });
}

Site &runningSite() { return record->sites[record->runningSite]; }

void addSpan(SpanKind kind, int64_t begin, int64_t end) {
  const auto thread = static_cast<std::uint16_t>(self != nullptr ? self - members.data() : 0);
  record->add({begin, end, record->runningSite, thread, kind});
}

} // namespace

bool Run::start(void (*body)()) {
  if (!isMainThread || record->runBegin.load(std::memory_order_relaxed) != 0)
    return false;
  const std::uint64_t address = reinterpret_cast<std::uint64_t>(body) - bias;
  Site *site = findEntry(record->sites, address, [&](const Site &entry) {
    return entry.body == address || entry.body == 0;
  });
  if (site == nullptr)
    return false;
  site->body = address;
  ++site->runs;
  record->runningSite = site - record->sites.data();
  record->runBegin.store(now(), std::memory_order_relaxed);
  return true;
}

void Run::stop() {
  const int64_t begin = record->runBegin.load(std::memory_order_relaxed);
  const int64_t end = now();
  runningSite().elapsed += end - begin;
  addSpan(SpanKind::Run, begin, end);
  record->runBegin.store(0, std::memory_order_relaxed);
}

bool Round::start(int threads) {
  if (!isMainThread || self != nullptr || record->runBegin.load(std::memory_order_relaxed) == 0)
    return false;
  record->threads = threads;
  record->roundBegin = now();
  return true;
}

void Round::stop() {
  const int64_t elapsed = now() - record->roundBegin;
  record->roundBegin = 0;
  int64_t total = 0;
  int64_t most = 0;
  for (int member = 0; member < record->threads; ++member) {
    total += members[member].working;
    most = std::max(most, members[member].working);
    members[member].working = 0;
  }
  const int64_t mean = total / record->threads;
  Site &site = runningSite();
  site.working += mean;
  site.waiting += elapsed - mean;
  site.imbalance += most - mean;
}

bool Work::start(int member) {
  if (self != nullptr || record->roundBegin == 0)
    return false;
  self = &members[member];
  self->workBegin = now();
  return true;
}

void Work::stop() {
  const int64_t end = now();
  self->working += end - self->workBegin;
  addSpan(SpanKind::Work, self->workBegin, end);
  self = nullptr;
}

bool Wait::start() {
  if (self == nullptr)
    return false;
  self->waitBegin = now();
  return true;
}

void Wait::stop() {
  // Most checks of a neighbour pass at once, and would only fill the timeline.
  constexpr int64_t ShortestShown = 1000;
  const int64_t end = now();
  self->working -= end - self->waitBegin;
  if (end - self->waitBegin >= ShortestShown)
    addSpan(SpanKind::Wait, self->waitBegin, end);
}

} // namespace quern::runtime::profile
