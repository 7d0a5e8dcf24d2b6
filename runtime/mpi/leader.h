// The leader's view of the memory of the whole job.
//
// Pages of arrays stay on the rank that wrote them. The leader's own copies are protected, so
// sequential code of any kind gets them by a fault. All other memory comes back after each loop
// that writes it, and before a loop reads it, it is compared with what was last sent.
#pragma once

#include "arrays.h"
#include "governor.h"
#include "guard.h"
#include "post.h"

#include <atomic>
#include <mutex>

namespace quern::runtime::mpi {

/// Ranges outside the arrays, and whether each had changed.
using Comparisons = std::vector<std::pair<Range, bool>>;

class Leader {
public:
  /// Held by whoever calls MPI, or uses a member other than `arrays`.
  class Lock {
  public:
    /// `cause` is what any messages under it are for. Unless that is a loop, which does its own
    /// accounts, the governor hears how long it was held.
    explicit Lock(Leader &leader, Cause cause = causeAt(nullptr, false));
    ~Lock();
    Lock(const Lock &) = delete;
    Lock &operator=(const Lock &) = delete;

  private:
    Leader &leader;
    /// The program sees neither of these change.
    int savedError;
    FloatState floatState;
    double start;
  };

  /// Null if there are no followers to use, or if this thread is in the runtime already.
  static Leader *get();
  /// As Arrays::divide, on any thread. Returns false if there are no followers to use.
  static bool divideIfActive(Range range, Ranges &inside, Ranges &outside);
  static void start(Cluster cluster);
  /// Lets the followers go, and ends MPI.
  static void finish();

  // These take the lock themselves, and only if they need it.
  void allocate(Range block);
  /// For a block that is about to be freed, or else moved.
  void release(int64_t address, bool keepsContents);
  /// Lets code that cannot take a fault, such as the kernel, use `range`.
  void claim(Range range, Access access);
  /// Returns false if the fault is the program's own.
  bool resolveFault(int64_t address, const void *instruction);

  // These need the lock.
  /// Whether memory outside the arrays, which the leader may have written, differs from what it
  /// last sent.
  [[nodiscard]] bool hasChanged(Range range) const;
  /// Makes the directory true of such memory. Adds what it found to `found`.
  void compare(Range range, Comparisons &found);
  /// How many times over the leader has had to get the arrays back.
  double returns();
  /// Gives some followers an order that has nothing but its action.
  void command(Action action, const std::vector<int> &ranks);
  /// Closes the pages that faults have opened during a loop.
  void closeStrays();
  /// Makes the leader hold `pages` of arrays, and protects them as the directory then says.
  void recall(const Ranges &pages, Access access);
  /// Makes the leader the only holder of everything.
  void gatherAll();

  Cluster cluster;
  Post post{cluster};
  Arrays arrays;
  Directory directory;
  Guard guard;
  Ledger ledger;
  Governor governor{seconds()};
  /// The bytes of arrays that followers have written, and that the leader has then needed for
  /// code that runs on it alone.
  double bytesLeft = 0;
  double bytesRecalled = 0;
  /// A loop is under way, so the followers cannot be told to finish.
  std::atomic<bool> isInLoop{false};

private:
  explicit Leader(Cluster cluster) : cluster(std::move(cluster)) {}

  /// Pages that faults are walking through.
  struct Stream {
    Range pages;
    Access access = Access::None;
  };

  void fetch(Moves &moves);
  Range readAhead(int64_t address, Access access);

  std::mutex mutex;
  std::array<Stream, 16> streams;
  std::size_t nextStream = 0;
  Ranges strays;
};

} // namespace quern::runtime::mpi
