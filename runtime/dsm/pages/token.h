// The right to perform atomic operations, which one rank has at a time. Locks, critical sections
// and flushes are all made of those, so it orders every write that is not ordered by a barrier.
//
// A rank that has it synchronizes without messages. When it hands it over, it sends its writes to
// their homes, and the token carries to each rank the pages that others have written since that
// rank last had it. A wish for it goes along the ranks that last asked, and waits at the last of
// them.
#pragma once

#include "copies.h"

#include <atomic>

namespace quern::runtime::dsm {

struct Notice {
  Range pages;
  int64_t author;
};

class Notices {
public:
  void add(const Notice &notice);
  [[nodiscard]] std::vector<Notice> list() const;
  [[nodiscard]] bool has(int64_t page) const { return authors.at(page) != Nobody; }

private:
  mpi::RangeMap<Author> authors;
};

/// What the rank that has the token tells the others at a barrier. It is empty for any other.
struct TokenState {
  /// By rank: how often it has handed the token over, and the pages whose news it has not heard.
  std::vector<int64_t> handOvers;
  std::vector<Ranges> unheard;

  void writeTo(Message &message) const;
  static TokenState readFrom(Message &message);
};

class Token {
public:
  Token(Peer &peer, Copies &copies);

  // These three need no lock.

  bool tryEnter() {
    if ((gate.fetch_add(1, std::memory_order_acquire) & Closed) == 0)
      return true;
    leave();
    return false;
  }
  void leave() { gate.fetch_sub(1, std::memory_order_release); }
  /// A rank keeps it for a while if its threads go on using it. Returns the uses so far.
  unsigned use() {
    const unsigned count = uses.load(std::memory_order_relaxed) + 1;
    uses.store(count, std::memory_order_relaxed);
    return count;
  }

  /// As tryEnter, but asks for it if it is away.
  bool enter();
  /// Takes it if it has come, and hands it on if that is due. `isIdle` says that the caller waits.
  /// Returns whether it did either.
  bool advance(bool isIdle);
  /// For a thread that keeps looking for a change, and then enters. The writer may never ask for
  /// the token, if it is at a barrier. So now and then it goes to each rank in turn, and straight
  /// back.
  void sendRound();
  /// For a rank that is about to report at a barrier. If it has used the token, as for a reduction,
  /// others are likely to be asking, and need not wait for the report.
  void offer();
  [[nodiscard]] bool isWanted() const { return isHere && successor >= 0; }

  void serveWish(Message &wish);
  void serveDiffs(Message &diffs);
  void serveReceipt() { --unreceipted; }

  /// The pages that it knows to have been sent home since the last barrier.
  std::vector<Notice> flushed();
  [[nodiscard]] int64_t ownHandOvers() const { return handOvers[peer.rank]; }
  [[nodiscard]] TokenState state() const;
  void passBarrier();

private:
  static constexpr unsigned Closed = 1U << 30U;

  bool isDue(bool isIdle);
  /// With `returns`, that rank only passes it back.
  void handOver(int next, bool returns = false);
  void accept(Message &token);
  /// Sends Open pages' writes to their homes.
  void sendHome(const Ranges &pages);
  void announce(const Ranges &pages);

  Peer &peer;
  Table &table;
  Post &post;
  Copies &copies;
  /// Counts the threads that hold it.
  std::atomic<unsigned> gate;
  std::atomic<unsigned> uses{0};
  bool isHere;
  bool isAskedFor = false;
  /// The thread that asked has yet to use it.
  bool isFresh = false;
  /// The last rank known to have asked, and the one that comes after this.
  int lastAsker = 0;
  int successor = -1;
  unsigned seenUses = 0;
  unsigned usesAtBarrier = 0;
  double lastUse = 0;
  double arrival = 0;
  double lastRound = 0;
  std::size_t rounds = 0;
  int unreceipted = 0;
  /// By rank, while it is here.
  std::vector<Notices> news;
  std::vector<int64_t> handOvers;
  Notices known;
};

} // namespace quern::runtime::dsm
