// The addresses that mean the same on every rank: the user's static data, the stacks of all threads
// with their thread-local data, and the heap. All other memory is a process's own.
#pragma once

#include "../../mpi/ranges.h"
#include "../../threads/pages.h"

#include <utility>

namespace quern::runtime::dsm {

using mpi::Range;
using mpi::Ranges;
using std::int64_t;

inline constexpr int64_t PageBytes = 4096;
inline constexpr int64_t Tera = int64_t{1} << 40;
/// Linux puts nothing in these, whatever the limit on the stack.
inline constexpr Range NodeArea{(48 * Tera) - (int64_t{1} << 24), 48 * Tera};
inline constexpr Range Stacks{48 * Tera, 64 * Tera};
inline constexpr Range Heap{64 * Tera, 66 * Tera};
inline constexpr int64_t BackDoor = 80 * Tera;

inline int64_t addressOf(const volatile void *pointer) {
  return reinterpret_cast<int64_t>(pointer);
}
inline bool holds(Range range, int64_t address) { return range.covers({address, address + 1}); }
inline Range pageAt(int64_t address) { return Range{address, address + 1}.outward(PageBytes); }

/// Where an address lies in the file that holds all of them.
constexpr int64_t offsetOf(int64_t address) {
  return address >= NodeArea.begin ? address - NodeArea.begin + Tera : address;
}

struct Space {
  /// Whole pages.
  Range data;
  Range zeroedData;
  /// The end of that, which has values after all in a program with large arrays.
  Range largeData;
  /// The program makes code there, for its internal procedures.
  bool runsStacks = false;
  /// Each rank has a slot for each of its seats. A stack ends its slot, and the rest is a guard.
  int seats = 0;
  int64_t slotBytes = 0;
  int64_t stackBytes = 0;
  /// The end of each stack, which holds the thread's own data.
  int64_t pinnedBytes = 0;

  static Space plan(int ranks, int mostThreads, int64_t stackBytes);

  [[nodiscard]] Range stackOf(int rank, int seat) const;
  /// For an address in a slot.
  [[nodiscard]] int rankOfStack(int64_t address) const {
    return static_cast<int>((address - Stacks.begin) / slotBytes / seats);
  }
  [[nodiscard]] bool isPinned(int64_t address) const {
    return holds(Stacks, address) &&
           (address - Stacks.begin) % slotBytes >= slotBytes - pinnedBytes;
  }
  /// Whether it lies in the space, if only in a guard.
  [[nodiscard]] bool has(int64_t address) const {
    return holds({Stacks.begin, Heap.end}, address) || holds(data, address) ||
           holds(zeroedData, address);
  }
  [[nodiscard]] bool startsAsZeros(int64_t address) const {
    return !holds(data, address) && !holds(largeData, address);
  }
  /// The static data, stack or used part of the heap that holds it. Empty if an access is an error.
  /// It may fault.
  [[nodiscard]] Range areaOf(int64_t address) const;

  /// Backs the space by `file`, or with -1 by this process's own memory. Only static data and the
  /// node are accessible then. If `fills`, the static data keeps its values.
  void map(int file, bool fills) const;
  void protect(Range pages, bool isReadable, bool isWritable) const;
};

extern Space space;

/// A file for Space::map, or -1.
int makeFile();

/// As mmap at a free place, or at `range` if it does not begin at 0. It ends the job if it fails.
char *mapOrFail(Range range, int protection, int file = -1, int64_t offset = 0);

} // namespace quern::runtime::dsm
