// What the runtime asks of a shared memory, whether the hardware keeps it coherent or messages do.
//
// A node is the threads that share real memory. With hardware alone, all ranks are one node.
#pragma once

#include "../../mpi/faults.h"
#include "../../threads/waiting.h"
#include "space.h"

namespace quern::runtime::dsm {

struct Call;
struct Line;
struct Region;

/// Tells a rank of a parallel region.
struct Start {
  /// It may be read only once the memory is up to date.
  Region *region;
  const void *site;
  int threads;
};

/// For each rank, the memory that its threads are about to use. There may be none at all.
using Needs = std::vector<Ranges>;

class Memory { // NOLINT(*-virtual-class-destructor): it lives as long as the process.
public:
  /// Returns whether the access may be tried again.
  virtual bool resolve(const mpi::Fault &fault, Range area) = 0;
  /// Makes a new stack accessible.
  virtual void reach(Range stack) = 0;

  /// Until `letGo`, no other node performs an atomic operation. The caller sees all that any thread
  /// wrote before an earlier one. `isWaiting` says that it only looks whether something has
  /// changed.
  virtual void hold(bool isWaiting) = 0;
  virtual void letGo() = 0;
  /// For a thread that holds nothing. `isIdle` says that it is sure to be waiting for another.
  virtual void giveWay(bool isIdle) = 0;

  /// On the main thread. Each other rank that has to take part gets it from `awaitStart`.
  virtual void start(const Start &start, const Needs &needs) = 0;
  virtual Start awaitStart() = 0;
  /// A barrier between nodes, for one thread of each while the others wait. Returns whether all
  /// have passed `isAtEnd`.
  virtual bool meet(const void *site, bool isAtEnd) = 0;
  /// As Team::claim, for a team that spans nodes.
  virtual std::uint64_t claim(std::uint64_t first, std::uint64_t end) = 0;

  /// Has rank 0 perform it, always on the same thread for the same caller.
  virtual void forward(Call &call) = 0;
  /// From that thread.
  virtual void answer(Line &line) = 0;

  /// On the thread that started MPI. Returns when the program ends, and no other thread uses MPI.
  virtual void serve() = 0;
  /// On rank 0, from the thread that ends the program.
  virtual void end() = 0;

  /// The time for which this rank has moved data or waited for it.
  [[nodiscard]] virtual double secondsLost() const = 0;
};

extern Memory *memory;

extern "C" {
/// Messages keep the memory coherent.
extern bool quern_dsm_is_paged;
/// The memory wants to hear of atomic operations: it is paged, or threads must give way.
extern bool quern_dsm_is_watched;
}

/// Makes an operation that is atomic on one node so on all.
template <typename Operation> auto atomically(const Operation &operation, bool isWaiting = false) {
  if (!quern_dsm_is_watched)
    return operation();
  memory->hold(isWaiting);
  const auto result = operation();
  memory->letGo();
  return result;
}

inline void flush() {
  atomically([] { return 0; });
}

/// Lets a moment pass in a wait that nothing will end by a signal.
void pause(Patience &patience);

/// Returns once an atomic operation does.
template <typename Operation> void awaitAtomically(const Operation &operation) {
  for (Patience patience(quern_dsm_is_watched); !atomically(operation);)
    pause(patience);
}

/// A lock in shared memory, which is free if all its bytes are 0.
struct Lock {
  bool tryLock() {
    return word.load(std::memory_order_relaxed) == 0 &&
           word.exchange(1, std::memory_order_acquire) == 0;
  }
  void lock() {
    awaitAtomically([&] { return tryLock(); });
  }
  void unlock() {
    atomically([&] { return word.store(0, std::memory_order_release), 0; });
  }

  std::atomic<std::uint32_t> word{0};
};

} // namespace quern::runtime::dsm
