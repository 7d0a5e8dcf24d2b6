#include "loop.h"

#include "../profile/timers.h"
#include "blas.h"
#include "call.h"
#include "faults.h"
#include "machine.h"
#include "team.h"
#include "trial.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <new>

namespace quern::runtime {
namespace {

using std::int64_t;

/// More than can be had, and small enough that sums of sizes do not overflow.
constexpr int64_t TooManyBytes = int64_t{1} << 42;

/// Which of a loop's Private and PrivateCopy arguments a call gets.
enum class Privates : std::uint8_t { Originals, Buffers, FreshBuffers };

struct Round {
  Loop loop;
  int64_t firstChunk;
  char *chunkAreas;
  Crew *crew;
  /// Tells this run of a loop from all others of the crew.
  std::uint64_t serial;
};

int64_t toAddress(const void *pointer) { return reinterpret_cast<int64_t>(pointer); }

int64_t clampedBytes(const Argument &argument) {
  return std::clamp<int64_t>(argument.bytes, 0, TooManyBytes);
}

int64_t saturatedProduct(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? TooManyBytes : std::min(product, TooManyBytes);
}

/// Where in a cache line the buffer starts. Vectorized code sees the original's alignment.
int64_t skewOf(const Argument &argument) {
  const bool hasOriginal =
      argument.sharing != Sharing::Scratch && argument.sharing != Sharing::Terms;
  return ((hasOriginal ? argument.address : 0) + argument.offset) & (CacheLine - 1);
}

/// The whole cache lines that an argument's buffer takes.
int64_t footprint(const Argument &argument, const Cuts &cuts) {
  const int64_t bytes = argument.sharing == Sharing::Terms
                            ? saturatedProduct(clampedBytes(argument), cuts.longest())
                            : clampedBytes(argument);
  return (skewOf(argument) + bytes + CacheLine - 1) & -CacheLine;
}

/// The last chunk may be writing the original, but only elements whose copies are not read.
void fillPrivateCopy(int64_t address, const Argument &argument) {
  std::memcpy(toPointer(address + argument.offset), toPointer(argument.address + argument.offset),
              clampedBytes(argument));
}

/// Calls the body or the merge for one chunk. Scratch buffers come first in `threadArea`.
void callChunk(Body procedure, const Loop &loop, int64_t chunk, Privates privates, char *threadArea,
               char *chunkArea) {
  const int64_t first = loop.share.skipped + loop.share.cuts.begin(chunk);
  const int64_t last = loop.share.skipped + loop.share.cuts.begin(chunk + 1) - 1;
  int64_t nextScratch = toAddress(threadArea);
  int64_t nextPrivate = nextScratch + loop.scratchBytes;
  int64_t nextOfChunk = toAddress(chunkArea) + (loop.replay != nullptr ? CacheLine : 0);

  Addresses addresses; // NOLINT(*-member-init): clearing it all would cost more than the call.
  addresses[0] = toAddress(&first);
  addresses[1] = toAddress(&last);
  for (int64_t i = 0; i < loop.count; ++i) {
    const Argument &argument = loop.arguments[i];
    const auto take = [&](int64_t &next) {
      const int64_t buffer = next + skewOf(argument);
      next += footprint(argument, loop.share.cuts);
      return buffer - argument.offset;
    };
    int64_t &address = addresses[i + 2];
    switch (argument.sharing) {
    case Sharing::Shared:
    case Sharing::Value:
    case Sharing::Saved:
    case Sharing::Journal:
    case Sharing::Temporary:
    case Sharing::Window:
    case Sharing::Lines:
      address = argument.address;
      break;
    case Sharing::Private:
    case Sharing::PrivateCopy:
      address = privates == Privates::Originals ? argument.address : take(nextPrivate);
      if (argument.sharing == Sharing::PrivateCopy && privates == Privates::FreshBuffers)
        fillPrivateCopy(address, argument);
      break;
    case Sharing::Scratch:
      address = take(nextScratch);
      break;
    case Sharing::Partial:
    case Sharing::Terms:
      address = take(nextOfChunk);
      break;
    }
  }
  if (loop.trial != nullptr)
    loop.trial->call(procedure, addresses, loop.count + 2);
  else
    callBody(procedure, addresses, loop.count + 2);
}

static_assert(sizeof(Journal) <= CacheLine);

Journal *journalIn(char *chunkArea) { return reinterpret_cast<Journal *>(chunkArea); }

/// `previous` is the area of the chunk before it in its round, or null.
void runChunk(const Loop &loop, int64_t chunk, Privates privates, char *threadArea, char *chunkArea,
              char *previous) {
  if (loop.replay == nullptr) {
    callChunk(loop.body, loop, chunk, privates, threadArea, chunkArea);
    return;
  }
  Journal *const outer = Journal::use(new (chunkArea) Journal(loop.replay, journalIn(previous)));
  // No output has to come before that of the first.
  if (previous == nullptr)
    Journal::catchUp();
  callChunk(loop.body, loop, chunk, privates, threadArea, chunkArea);
  Journal::use(outer);
}

void finishChunk(const Loop &loop, int64_t chunk, char *threadArea, char *chunkArea) {
  if (loop.replay != nullptr)
    journalIn(chunkArea)->close();
  if (loop.merge != nullptr)
    callChunk(loop.merge, loop, chunk, Privates::Originals, threadArea, chunkArea);
}

void runChunkOfRound(const void *context, int member, int index) {
  const Round &round = *static_cast<const Round *>(context);
  const Loop &loop = round.loop;
  const int64_t chunk = round.firstChunk + index;
  ThreadArea &area = round.crew->area(member);
  Privates privates = Privates::Originals;
  if (loop.privateBytes > 0 && (chunk != loop.share.end - 1 || loop.share.holdsLast == 0)) {
    privates = area.filledFor == round.serial ? Privates::Buffers : Privates::FreshBuffers;
    area.filledFor = round.serial;
  }
  char *const chunkArea = round.chunkAreas + (index * loop.chunkBytes);
  runChunk(loop, chunk, privates, area.pages.data(), chunkArea,
           index > 0 ? chunkArea - loop.chunkBytes : nullptr);
}

bool reserveThreadAreas(Crew &crew, int64_t members, int64_t bytes) {
  for (int member = 0; member < members && bytes > 0; ++member) {
    if (!crew.area(member).pages.reserve(bytes)) {
      // Memory is short, and the program has more use for it.
      while (member > 0)
        crew.area(--member).pages.release();
      return false;
    }
  }
  return true;
}

/// Runs the chunks on the caller's crew. With `merges`, `chunkAreas` has room for one round, after
/// which they are merged; otherwise it has room for all.
bool runRounds(const Loop &loop, int threads, int64_t flags, char *chunkAreas, bool merges) {
  const bool mayStop = (flags & MayStop) != 0;
  const int64_t perRound = loop.share.cuts.chunksPerRound;
  Crew &crew = ownCrew();
  if (!reserveThreadAreas(crew, std::min<int64_t>(threads, perRound),
                          loop.scratchBytes + loop.privateBytes))
    return false;
  if (mayStop)
    deferFaults();
  Round round{loop, loop.share.first, chunkAreas, &crew,
              loop.privateBytes > 0 ? crew.nextSerial() : 0};
  Mailbox::Slot *const slot = crew.post(loop.body, loop.arguments, loop.count);
  static_assert(sizeof(Round) <= sizeof slot->header);
  Round *const posted = slot != nullptr ? reinterpret_cast<Round *>(slot->header.data()) : &round;
  if (slot != nullptr)
    round.loop.arguments = slot->arguments.data();
  for (; round.firstChunk < loop.share.end; round.firstChunk += perRound) {
    const auto chunks = static_cast<int>(std::min(perRound, loop.share.end - round.firstChunk));
    update(*posted, round);
    runOnTeam({runChunkOfRound, posted, chunks, mayStop, (flags & JoinsByFlags) != 0});
    for (int index = 0; index < chunks && loop.chunkBytes > 0 && merges; ++index)
      finishChunk(loop, round.firstChunk + index, crew.area(0).pages.data(),
                  chunkAreas + (index * loop.chunkBytes));
    round.chunkAreas += merges ? 0 : chunks * loop.chunkBytes;
  }
  return true;
}

} // namespace

LoopShape measure(int64_t trips, double work, int64_t flags, const Argument *arguments,
                  int64_t count) {
  constexpr double MaxWork = 1e18;
  LoopShape shape{trips, 0, flags};
  if (std::isgreater(work, 0.0))
    shape.work = static_cast<int64_t>(std::min(work, MaxWork));
  for (int64_t i = 0; i < count; ++i) {
    if (arguments[i].sharing == Sharing::PrivateCopy)
      shape.copiedBytes += clampedBytes(arguments[i]);
    else if (arguments[i].sharing == Sharing::Partial)
      shape.partialBytes += clampedBytes(arguments[i]);
    else if (arguments[i].sharing == Sharing::Terms)
      shape.termBytes += clampedBytes(arguments[i]);
    else if (arguments[i].sharing == Sharing::Saved)
      shape.savedBytes += clampedBytes(arguments[i]);
    else if (arguments[i].sharing == Sharing::Journal)
      shape.keepsOutput = true;
  }
  return shape;
}

Loop layOut(Body body, Body merge, const Argument *arguments, int64_t count, const Share &share,
            Trial *trial) {
  const Cuts &cuts = share.cuts;
  Loop loop{body, arguments, count, share, trial};
  for (int64_t i = 0; i < count; ++i) {
    switch (arguments[i].sharing) {
    case Sharing::Shared:
    case Sharing::Value:
    case Sharing::Saved:
    case Sharing::Temporary:
    case Sharing::Window:
    case Sharing::Lines:
      break;
    case Sharing::Private:
    case Sharing::PrivateCopy:
      loop.privateBytes += footprint(arguments[i], cuts);
      break;
    case Sharing::Scratch:
      loop.scratchBytes += footprint(arguments[i], cuts);
      break;
    case Sharing::Partial:
    case Sharing::Terms:
      loop.chunkBytes += footprint(arguments[i], cuts);
      loop.merge = merge;
      break;
    case Sharing::Journal:
      loop.replay = reinterpret_cast<Journal::Replay>(toPointer(arguments[i].address));
      loop.chunkBytes += CacheLine;
      break;
    }
  }
  return loop;
}

void runAlone(const Loop &loop, const Lease &memory) {
  char *chunkArea = memory.data() + loop.scratchBytes;
  for (int64_t chunk = loop.share.first; chunk < loop.share.end; ++chunk) {
    runChunk(loop, chunk, Privates::Originals, memory.data(), chunkArea, nullptr);
    finishChunk(loop, chunk, memory.data(), chunkArea);
  }
}

bool runTogether(const Loop &loop, int threads, int64_t flags) {
  const Lease chunkAreas(saturatedProduct(loop.chunkBytes, loop.share.cuts.chunksPerRound));
  return chunkAreas && runRounds(loop, threads, flags, chunkAreas.data(), true);
}

bool runKeepingAreas(const Loop &loop, int64_t flags, char *areas, char *buffers) {
  const SerialBlas serial((flags & CallsBlas) != 0);
  const Share &share = loop.share;
  if (const int threads = availableThreads(); threads > 1 && share.end - share.first > 1)
    return runRounds(loop, threads, flags, areas, false);
  const Lease memory(buffers != nullptr ? 0 : loop.scratchBytes + loop.privateBytes);
  const profile::Timer<profile::Round> round(1);
  const profile::Timer<profile::Work> work(0);
  for (int64_t chunk = share.first; chunk < share.end && memory; ++chunk) {
    const Privates own = chunk == share.first ? Privates::FreshBuffers : Privates::Buffers;
    runChunk(loop, chunk, share.holdsLast != 0 ? Privates::Originals : own,
             buffers != nullptr ? buffers : memory.data(),
             areas + ((chunk - share.first) * loop.chunkBytes), nullptr);
  }
  return static_cast<bool>(memory);
}

void mergeAreas(const Loop &loop, char *areas) {
  for (int64_t chunk = loop.share.first; chunk < loop.share.end; ++chunk)
    finishChunk(loop, chunk, nullptr, areas + ((chunk - loop.share.first) * loop.chunkBytes));
}

} // namespace quern::runtime
