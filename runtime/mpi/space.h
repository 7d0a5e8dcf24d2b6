// Where each rank keeps the leader's memory. All ranks speak of memory by the leader's addresses.
//
// The leader's memory lies in a few windows: the executable's data, the heap, the mapped blocks and
// the stack. A follower keeps the first in its own executable, since code names it. For each other
// it reserves a mirror, which costs memory only where it is touched.
#pragma once

#include "ranges.h"

#include <array>

namespace quern::runtime::mpi {

int64_t pageBytes();
inline constexpr int64_t HugePageBytes = int64_t{1} << 21;

/// The first is the executable. Some may be empty.
using Windows = std::array<Range, 4>;

/// Those of this process, on its main thread.
Windows findWindows();

class Space {
public:
  /// This process's own memory.
  Space() = default;
  /// Mirrors `windows`. With `sharesExecutable`, the first is this process's own executable.
  Space(const Windows &windows, bool sharesExecutable);

  /// False if the mirrors could not be reserved.
  explicit operator bool() const { return isReserved; }
  /// An address outside the windows stays as it is, and so does a null pointer.
  [[nodiscard]] int64_t relocate(int64_t address) const;
  [[nodiscard]] char *at(int64_t address) const;
  /// Whether an address of this process's is in a mirror.
  [[nodiscard]] bool holds(int64_t own) const;
  /// For memory of which this rank uses much. Such pages are quicker to touch, protect and send.
  void preferHugePages(Range range) const;

private:
  Windows windows{};
  std::array<int64_t, std::tuple_size_v<Windows>> shifts{};
  bool isReserved = true;
};

/// Writes to this process's own memory, whatever its protection. `data` has the bytes of each
/// range in turn. Returns whether it could.
bool writeProtected(const Ranges &ranges, const char *data);
bool canWriteProtected();

/// Code and constants, which every rank has already.
bool isConstant(Range range);
/// Whether it is part of the static data of the user's objects.
bool isUsersStatic(Range range);

} // namespace quern::runtime::mpi
