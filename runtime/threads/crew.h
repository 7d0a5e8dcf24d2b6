// A leader and whichever of its members come to help: they run the numbered chunks of a region.
//
// The leader is member 0. Each member starts on a contiguous range of chunks, so that it meets the
// same part of an array in one loop after another, and then takes what is left of the others'
// ranges. A region ends when its chunks are done, whether or not every member has noticed that it
// began. So a member that runs a macrotask can lead a crew of its own, a group, whose helpers are
// the members that have nothing else to do.
#pragma once

#include "float_state.h"
#include "machine.h"
#include "mailbox.h"
#include "pages.h"
#include "turn.h"
#include "waiting.h"

#include <array>

namespace quern::runtime {

inline constexpr int MaxRegionChunks = 0xffff;

struct Region {
  void (*runChunk)(const void *context, int member, int chunk);
  const void *context;
  /// From 1 to MaxRegionChunks. No member with this number or a higher one takes part.
  int chunks;
  /// A chunk may call awaitEarlierChunks.
  bool mayStop;
  /// Each member counts the chunks that it has finished on a line of its own, and not on one that
  /// all contend for. The leader must then read them all.
  bool joinsByFlags = false;
};

/// A member's buffers. Only the leader changes their size, between regions.
struct alignas(CacheLine) ThreadArea {
  Pages pages;
  /// The run of a loop for which they were filled.
  std::uint64_t filledFor = 0;
};

/// One whose bytes are all 0 is ready to be formed.
class Crew {
public:
  /// A region's serial number above a count of chunks. Having both in one word keeps a member that
  /// is late for one region from claiming a chunk of the next.
  using Ticket = std::uint64_t;

  void form(int members, bool isCrowded);
  [[nodiscard]] int size() const { return count; }
  [[nodiscard]] bool isCrowded() const { return crowded; }
  [[nodiscard]] bool isGroup() const { return news != nullptr; }

  // For the leader.

  /// Returns when all chunks are done. They run in the caller's floating-point environment, and
  /// raise their exceptions there.
  void run(const Region &region);
  /// A number that it has not returned before.
  std::uint64_t nextSerial() { return ++lastSerial; }
  /// Between regions, as Mailbox::post.
  Mailbox::Slot *post(Body body, const Argument *arguments, std::int64_t passed) {
    return mailbox.post(body, arguments, passed, announcement.values);
  }
  /// Gives each member a group. Returns false if there is no memory for that.
  bool formGroups();

  // For the others.

  /// Waits for a region other than that of `seen`.
  Ticket await(Ticket seen);
  [[nodiscard]] Ticket latest() const { return announcement.ticket.load(); }
  /// Whether that region has chunks left that a member of a group may claim.
  [[nodiscard]] bool hasChunks(Ticket ticket, int member) const;
  /// Runs what it can claim of that region.
  void help(Ticket ticket, int member);

  void remind() { announcement.bell.ring(); }
  ThreadArea &area(int member) { return members[member].area; }
  /// The group that a member leads. Member m of this crew is (m - member) modulo the size there.
  Crew &group(int member) { return *groups[member]; }
  /// Counts the regions that its groups start.
  Events &groupNews() { return newsOfGroups; }

private:
  /// Processors fetch lines in pairs.
  static constexpr int Apart = 2 * CacheLine;

  /// What the leader tells the others. All but `ticket` may be read only while holding a chunk.
  struct alignas(Apart) Announcement {
    /// Counts the chunks of the region.
    std::atomic<Ticket> ticket{0};
    Region region{};
    FloatState floatState;
    const Turn *turn = nullptr;
    Bell bell;
    alignas(CacheLine) FreshValues values{};
  };

  /// What they tell the leader.
  struct alignas(Apart) Progress {
    /// The chunks that they have finished, in all regions so far.
    std::atomic<std::uint64_t> finished{0};
    std::atomic<std::uint64_t> raised{0};
    Bell bell;
  };

  struct alignas(Apart) Member {
    /// Counts the chunks claimed from its range. An earlier region's ticket stands for none, so
    /// that the leader need not touch this line to start a region.
    std::atomic<Ticket> claimed{0};
    ThreadArea area;
    /// The chunks that it has finished in regions that join by flags.
    alignas(Apart) std::atomic<std::uint64_t> finished{0};
  };

  [[nodiscard]] int membersFor(Ticket ticket) const;
  [[nodiscard]] int next(Ticket ticket, int home, Ticket claimed) const;
  int claim(Ticket ticket, int home);
  int drain(const Region &region, const Turn *outer, Ticket ticket, int member, int home,
            int chunk);
  void helpAt(Ticket ticket, int member, int home);
  [[nodiscard]] bool isFinished(bool byFlags) const;
  [[nodiscard]] bool finishesSoon(bool byFlags) const;

  int count = 0;
  bool crowded = false;
  /// For a group, where its helpers listen.
  Events *news = nullptr;
  Announcement announcement;
  Progress progress;
  alignas(Apart) Events newsOfGroups;
  /// The leader's own copies of `announcement.ticket` and of what the two counts will reach.
  alignas(Apart) Ticket lastTicket = 0;
  std::uint64_t expectedOnCounter = 0;
  std::uint64_t expectedOnFlags = 0;
  std::uint64_t lastSerial = 0;
  Mailbox mailbox{};
  std::array<Member, MaxThreads> members;
  std::array<Crew *, MaxThreads> groups{};
  /// Kept only in a region that may stop.
  std::array<std::atomic<bool>, MaxRegionChunks> chunkDone{};
};

} // namespace quern::runtime
