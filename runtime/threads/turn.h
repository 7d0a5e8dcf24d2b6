// Where the work that a thread is doing stands in the sequential order.
#pragma once

#include <atomic>

namespace quern::runtime {

class Journal;

/// While it lives, this thread runs a chunk or a macrotask.
class Turn {
public:
  /// The first `earlier` of `done` come before it, and so does all that comes before `outer`.
  Turn(const std::atomic<bool> *done, int earlier, const Turn *outer, Journal *journal = nullptr)
      : done(done), earlier(earlier), outer(outer), journal(journal), before(current()) {
    innermost.store(this, std::memory_order_release);
  }
  ~Turn() { innermost.store(before, std::memory_order_release); }
  Turn(const Turn &) = delete;
  Turn &operator=(const Turn &) = delete;

  static const Turn *current() { return innermost.load(std::memory_order_acquire); }
  /// The journal of the macrotask that this thread works for, if any.
  static Journal *inheritedJournal();

private:
  friend void awaitEarlierChunks();

  static inline thread_local std::atomic<const Turn *> innermost{nullptr};

  const std::atomic<bool> *done;
  int earlier;
  const Turn *outer;
  Journal *journal;
  const Turn *before;
};

/// In a region or a graph that may stop, returns once all earlier chunks and macrotasks are done;
/// anywhere else, at once. It is safe in a signal handler.
void awaitEarlierChunks();

/// Brings in what chunks on other ranks have written. Only a shared memory's runtime defines this.
[[gnu::weak]] void hearFromRanks();

} // namespace quern::runtime
