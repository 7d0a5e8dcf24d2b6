#include "crew.h"

#include "../profile/timers.h"

#include <algorithm>

namespace quern::runtime {
namespace {

using Ticket = Crew::Ticket;

constexpr Ticket CountMask = MaxRegionChunks;
constexpr int countOf(Ticket ticket) { return static_cast<int>(ticket & CountMask); }
constexpr Ticket serialOf(Ticket ticket) { return ticket & ~CountMask; }

} // namespace

void Crew::form(int members, bool isCrowded) {
  count = members;
  crowded = isCrowded;
}

bool Crew::formGroups() {
  for (int member = 0; member < count; ++member) {
    if (groups[member] != nullptr)
      continue;
    // A late helper may still look at a group, so these pages are never released.
    Pages pages;
    if (!pages.reserve(sizeof(Crew)))
      return false;
    groups[member] = reinterpret_cast<Crew *>(pages.data());
    groups[member]->form(count, crowded);
    groups[member]->news = &newsOfGroups;
  }
  return true;
}

int Crew::membersFor(Ticket ticket) const { return std::min(count, countOf(ticket)); }

/// The next chunk in the range of `home`, or -1 if the region has none left there.
int Crew::next(Ticket ticket, int home, Ticket claimed) const {
  const int taking = membersFor(ticket);
  const Ticket current = std::max(claimed, serialOf(ticket));
  const int chunk = (countOf(ticket) * home / taking) + countOf(current);
  return serialOf(current) == serialOf(ticket) && chunk < countOf(ticket) * (home + 1) / taking
             ? chunk
             : -1;
}

int Crew::claim(Ticket ticket, int home) {
  std::atomic<Ticket> &claimed = members[home].claimed;
  Ticket seen = claimed.load(std::memory_order_relaxed);
  while (true) {
    const int chunk = next(ticket, home, seen);
    if (chunk < 0 || claimed.compare_exchange_weak(seen, std::max(seen, serialOf(ticket)) + 1,
                                                   std::memory_order_relaxed))
      return chunk;
  }
}

bool Crew::hasChunks(Ticket ticket, int member) const {
  const int taking = membersFor(ticket);
  for (int home = countOf(ticket) > taking ? 0 : 1; home < taking && member < taking; ++home)
    if (next(ticket, home, members[home].claimed.load(std::memory_order_relaxed)) >= 0)
      return true;
  return false;
}

/// Runs `chunk`, unless it is -1, and what else is left in the range of `home`. Returns how many.
int Crew::drain(const Region &region, const Turn *outer, Ticket ticket, int member, int home,
                int chunk) {
  if (chunk < 0)
    return 0;
  const profile::Timer<profile::Work> timer(member);
  int drained = 0;
  for (; chunk >= 0; chunk = claim(ticket, home), ++drained) {
    {
      const Turn turn(chunkDone.data(), region.mayStop ? chunk : 0, outer);
      region.runChunk(region.context, member, chunk);
    }
    if (region.mayStop)
      chunkDone[chunk].store(true, std::memory_order_release);
  }
  return drained;
}

void Crew::helpAt(Ticket ticket, int member, int home) {
  const int chunk = claim(ticket, home);
  if (chunk < 0)
    return;
  const Region region = announcement.region;
  const FloatState given = announcement.floatState;
  adoptFloatState(given);
  const int drained = drain(region, announcement.turn, ticket, member, home, chunk);
  if (const std::uint64_t raised = readFloatState().raised & ~given.raised)
    progress.raised.fetch_or(raised, std::memory_order_relaxed);
  (region.joinsByFlags ? members[member].finished : progress.finished).fetch_add(drained);
  progress.bell.ring();
}

void Crew::help(Ticket ticket, int member) {
  const int taking = membersFor(ticket);
  if (member >= taking)
    return;
  // With one chunk each and everyone there, looking at the others' lines would only slow them.
  const int homes = countOf(ticket) > taking || isGroup() ? taking : 1;
  for (int i = 0; i < homes; ++i)
    // The leader is sure to take its own one chunk.
    if (const int home = (member + i) % taking; home != 0 || countOf(ticket) > taking)
      helpAt(ticket, member, home);
}

Ticket Crew::await(Ticket seen) {
  announcement.bell.await(crowded, [&] {
    __builtin_prefetch(&announcement.values);
    return latest() != seen;
  });
  return latest();
}

bool Crew::isFinished(bool byFlags) const {
  if (!byFlags)
    return progress.finished.load() == expectedOnCounter;
  std::uint64_t finished = 0;
  for (int member = 1; member < count; ++member)
    finished += members[member].finished.load();
  return finished == expectedOnFlags;
}

/// Gives helpers that are about to finish the time to do so.
bool Crew::finishesSoon(bool byFlags) const {
  constexpr int Spins = 96;
  for (int i = 0; i < Spins; ++i) {
    if (isFinished(byFlags))
      return true;
    relax();
  }
  return false;
}

void Crew::run(const Region &region) {
  const profile::Timer<profile::Round> timer(count);
  if (region.mayStop)
    for (int chunk = 0; chunk < region.chunks; ++chunk)
      chunkDone[chunk].store(false, std::memory_order_relaxed);
  const FloatState floatState = readFloatState();
  const Turn *const turn = Turn::current();
  const Ticket ticket = (lastTicket | CountMask) + 1 + region.chunks;
  lastTicket = ticket;
  announcement.region = region;
  announcement.floatState = floatState;
  announcement.turn = turn;
  announcement.ticket.store(ticket);
  if (isGroup())
    news->add();
  else
    announcement.bell.ring();

  // The leader claims in ascending order, so the earliest unfinished chunk is always either running
  // or the leader's next. That is why waiting for earlier chunks cannot deadlock.
  const int taking = membersFor(ticket);
  std::uint64_t &expected = region.joinsByFlags ? expectedOnFlags : expectedOnCounter;
  expected += region.chunks - drain(region, turn, ticket, 0, 0, claim(ticket, 0));
  if (region.chunks > taking || isGroup() || !finishesSoon(region.joinsByFlags)) {
    for (int home = 1; home < taking; ++home)
      expected -= drain(region, turn, ticket, 0, home, claim(ticket, home));
    const profile::Timer<profile::Wait> waiting;
    progress.bell.await(crowded, [&] { return isFinished(region.joinsByFlags); });
  }

  if (progress.raised.load(std::memory_order_relaxed) != 0) {
    FloatState merged = readFloatState();
    merged.raised |= progress.raised.exchange(0, std::memory_order_relaxed);
    adoptFloatState(merged);
  }
}

} // namespace quern::runtime
