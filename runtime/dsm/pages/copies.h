// Brings pages from their homes, when a thread faults on one and when other ranks have changed one.
#pragma once

#include "peer.h"

namespace quern::runtime::dsm {

struct Touch {
  int64_t address;
  bool writes;
  const void *instruction;
  int64_t stackPointer;
  /// All of the shared memory around it.
  Range area;
};

inline constexpr int64_t DiffsPerMessage = 256;

/// Adds the diff that `make` fills in.
template <typename Make> void putDiff(Message &message, const Make &make) {
  Diff &diff = *reinterpret_cast<Diff *>(message.reserve(sizeof(Diff)));
  make(diff);
  message.extend(diff.bytes());
}

/// `make` takes a page and its diff. Returns the number of messages.
template <typename Make>
int sendDiffs(Post &post, int rank, Kind kind, const Ranges &pages, const Make &make) {
  std::optional<Message> message;
  int64_t left = countPages(pages);
  int sent = 0;
  forEachPage(pages, [&](int64_t page) {
    putDiff(message ? *message : message.emplace(kind), [&](Diff &diff) { make(page, diff); });
    if (--left % DiffsPerMessage == 0) {
      post.send(rank, *message);
      message.reset();
      ++sent;
    }
  });
  return sent;
}

class Copies {
public:
  explicit Copies(Peer &peer) : peer(peer), table(peer.table), post(peer.post) {}

  /// Allows the access, and those that are likely to follow it.
  void resolve(const Touch &touch);
  /// Faults after this do not follow on from those before.
  void startPhase() {
    ++phase;
    walks = {};
    nextLost = 0;
  }

  /// For Open pages, which keep this rank's own writes.
  void refresh(const Ranges &pages);
  void serveFetch(Message &request);
  /// Applies those that make up the rest of the message, as Table::apply. Returns their pages.
  Ranges takeDiffs(Message &diffs, bool isInUse);

private:
  /// The faults of one instruction in this phase. Going down a column, it comes to each row in
  /// turn.
  struct Walk {
    /// Returns how many more rows to take, for a fault that looks `reach` bytes along its own.
    int follow(int64_t address, int64_t reach);

    int64_t last = 0;
    int64_t step = 0;
    int rows = 0;
    bool hasRows = false;
    /// How far the last looked ahead, as a power of 2.
    int stride = 0;
  };

  /// The entry, with what it says of earlier phases forgotten.
  Page &recent(int64_t page);
  /// Goes past the pages that this rank has owned and lost to another, or past those that it has
  /// not.
  int64_t pass(int64_t page, bool areLost, Range area);
  /// A transpose loses many runs of pages, and the next takes them back in order. So once faults
  /// have gone through one such run, each fault at the start of the next takes more of them.
  Ranges takeBack(int64_t page, Range area);
  Ranges lookAhead(const Touch &touch);
  /// For Invalid pages.
  void fetch(const Ranges &pages);
  void allow(const Touch &touch, const Ranges &pages);

  Peer &peer;
  Table &table;
  Post &post;
  std::uint16_t phase = 1;
  std::array<Walk, 32> walks;
  /// How many runs the last takeBack asked for, and where the one after them begins.
  int lostRuns = 1;
  int64_t nextLost = 0;
};

} // namespace quern::runtime::dsm
