// Stand-ins for malloc and its kin. The user's code and the Fortran library get blocks of the
// shared heap. The C library, MPI and the runtime get the process's own.
#pragma once

#include <cstdint>
#include <utility>

namespace quern::runtime::dsm {

enum class Pool : std::uint8_t {
  /// Who calls decides.
  ByCaller,
  /// The thread is at work for the runtime, which also keeps its calls on this rank.
  Own,
  Shared,
};

/// While it lives, it says where this thread's blocks come from.
class Allocating {
public:
  explicit Allocating(Pool pool) : before(std::exchange(current, pool)) {}
  ~Allocating() { current = before; }
  Allocating(const Allocating &) = delete;
  Allocating &operator=(const Allocating &) = delete;

  static inline thread_local Pool current = Pool::ByCaller;

private:
  Pool before;
};

/// Before the first and after the second, all blocks are the process's own.
void startSharingBlocks();
void stopSharingBlocks();

} // namespace quern::runtime::dsm
