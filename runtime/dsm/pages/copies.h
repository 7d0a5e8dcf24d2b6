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
  void startPhase() { ++phase; }

  /// For Open pages, which keep this rank's own writes.
  void refresh(const Ranges &pages);
  void serveFetch(Message &request);
  /// Applies those that make up the rest of the message, as Table::apply. Returns their pages.
  Ranges takeDiffs(Message &diffs, bool isInUse);

private:
  /// The entry, with what it says of earlier phases forgotten.
  Page &recent(int64_t page);
  Ranges lookAhead(const Touch &touch);
  /// For Invalid pages.
  void fetch(const Ranges &pages);
  void allow(const Touch &touch, const Ranges &pages);

  Peer &peer;
  Table &table;
  Post &post;
  std::uint16_t phase = 1;
};

} // namespace quern::runtime::dsm
