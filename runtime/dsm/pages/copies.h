// Brings pages from their homes, when a thread faults on one and when other ranks have changed one.
#pragma once

#include "history.h"
#include "post.h"
#include "tally.h"

namespace quern::runtime::dsm {

struct Touch {
  int64_t address;
  bool writes;
  const void *instruction;
  int64_t stackPointer;
  /// All of the shared memory around it.
  Range area;
};

class Copies {
public:
  Copies(Table &table, Post &post, History &history, Tally &tally)
      : table(table), post(post), history(history), tally(tally) {}

  /// Allows the access, and those that are likely to follow it.
  void resolve(const Touch &touch);
  /// Faults after this do not follow on from those before.
  void startPhase() { ++phase; }

  /// An Open page keeps this rank's own writes.
  void fetch(const Ranges &pages);
  void serveFetch(Message &request);
  /// Applies those that make up the rest of the message.
  void takeDiffs(Message &diffs);

private:
  /// The entry, with what it says of earlier phases forgotten.
  Page &recent(int64_t page);
  Ranges lookAhead(const Touch &touch);
  void allow(const Touch &touch, const Ranges &pages);

  Table &table;
  Post &post;
  History &history;
  Tally &tally;
  std::uint16_t phase = 1;
};

} // namespace quern::runtime::dsm
