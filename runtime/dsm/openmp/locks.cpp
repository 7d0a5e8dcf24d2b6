// Critical sections and OpenMP's locks, for C and for Fortran. All lie in shared memory.
#include "../memory/heap.h"
#include "region.h"

namespace quern::runtime::dsm {

/// The link puts them among the user's data.
extern "C" Lock quern_dsm_critical, quern_dsm_atomic;

namespace {

/// C's has room for it. Fortran's points to one.
struct NestedLock {
  Lock lock;
  int depth = 0;
  std::atomic<const Task *> owner{nullptr};
};

static_assert(sizeof(NestedLock) == 16);

bool test(Lock &lock) {
  const bool isTaken = atomically([&] { return lock.tryLock(); });
  if (!isTaken)
    memory->giveWay(false);
  return isTaken;
}

/// Returns its depth, or 0 if another task has it and the caller does not wait.
int take(NestedLock &nested, bool waits) {
  const Task *const task = self().task;
  if (nested.owner.load(std::memory_order_relaxed) != task) {
    if (waits)
      nested.lock.lock();
    else if (!test(nested.lock))
      return 0;
    nested.owner.store(task, std::memory_order_relaxed);
  }
  return ++nested.depth;
}

void give(NestedLock &nested) {
  if (--nested.depth == 0) {
    nested.owner.store(nullptr, std::memory_order_relaxed);
    nested.lock.unlock();
  }
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define QUERN_LOCKS(suffix)                                                                        \
  void omp_init_lock##suffix(Lock *lock) { new (lock) Lock; }                                      \
  void omp_destroy_lock##suffix(Lock * /*lock*/) {}                                                \
  void omp_set_lock##suffix(Lock *lock) { lock->lock(); }                                          \
  void omp_unset_lock##suffix(Lock *lock) { lock->unlock(); }                                      \
  int omp_test_lock##suffix(Lock *lock) { return test(*lock) ? 1 : 0; }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

void GOMP_critical_start() { quern_dsm_critical.lock(); }
void GOMP_critical_end() { quern_dsm_critical.unlock(); }
void GOMP_critical_name_start(Lock *lock) { lock->lock(); }
void GOMP_critical_name_end(Lock *lock) { lock->unlock(); }
void GOMP_atomic_start() { quern_dsm_atomic.lock(); }
void GOMP_atomic_end() { quern_dsm_atomic.unlock(); }

QUERN_LOCKS()
QUERN_LOCKS(_)

void omp_init_nest_lock(void *lock) { new (lock) NestedLock; }
void omp_destroy_nest_lock(void * /*lock*/) {}
void omp_set_nest_lock(void *lock) { take(*static_cast<NestedLock *>(lock), true); }
int omp_test_nest_lock(void *lock) { return take(*static_cast<NestedLock *>(lock), false); }
void omp_unset_nest_lock(void *lock) { give(*static_cast<NestedLock *>(lock)); }

void omp_init_nest_lock_(void **lock) {
  omp_init_nest_lock(*lock = allocateOrFail(sizeof(NestedLock)));
}
void omp_destroy_nest_lock_(void **lock) { release(*lock); }
void omp_set_nest_lock_(void **lock) { omp_set_nest_lock(*lock); }
int omp_test_nest_lock_(void **lock) { return omp_test_nest_lock(*lock); }
void omp_unset_nest_lock_(void **lock) { omp_unset_nest_lock(*lock); }
}

} // namespace quern::runtime::dsm
