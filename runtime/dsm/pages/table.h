// This rank's copy of each page.
//
// Every page has a home, which all ranks agree on. The home's copy holds every write that has been
// released, and the others fetch theirs from it. At first all ranks have equal copies.
#pragma once

#include "diff.h"
#include "protection.h"
#include "runs.h"

namespace quern::runtime::dsm {

enum class State : std::uint8_t {
  /// Only until the entry is first used.
  Unknown,
  Invalid,
  /// It may be read.
  Clean,
  /// It may be written too. Its twin is the page without the writes that have not been released.
  Open,
  /// This is its home, and no other rank has a copy. Writes need not be found.
  Owned,
};

/// Who has written a page since the last barrier: nobody, a rank plus 1, or several.
using Author = std::int16_t;
inline constexpr Author Nobody = 0;
inline constexpr Author Several = -1;
inline Author authorOf(int rank) { return static_cast<Author>(rank + 1); }
inline Author together(Author a, Author b) { return a == Nobody || a == b ? b : Several; }

struct Page {
  State state;
  /// It is Clean, and known to be all 0.
  bool isBlank : 1;
  bool isListed : 1;
  /// Writes were found since it was last Clean.
  bool isBusy : 1;
  /// It counts as written even if it is unchanged, or else it would fault again and again.
  bool isTouched : 1;
  /// It was sent ahead, and is kept closed in order to see whether it is used.
  bool isOnTrial : 1;
  /// It has been Owned.
  bool wasOwned : 1;
  /// During a barrier: some writes went to the home before it, and the home itself wrote.
  bool wasFlushed : 1;
  bool homeWrote : 1;
  /// The searches for writes in a row that have found none.
  std::uint8_t idle;
  /// The faults in its group of pages, if it is the first, that did not follow on from another.
  std::uint8_t strays;
  /// How far the last faults on it looked ahead to read and to write, as powers of 2, plus 1.
  std::array<std::uint8_t, 2> strides;
  /// When those three were set.
  std::uint16_t phase;
  std::int16_t home;
  /// During a barrier: who wrote it, and the first that still holds writes.
  Author author;
  Author firstHolder;
  /// Twin 0 is all 0, and belongs to no page.
  std::uint32_t twin;
};

class Table {
public:
  explicit Table(int file);

  Page &operator[](int64_t page) {
    Page &entry = entries[offsetOf(page) / PageBytes];
    if (entry.state == State::Unknown)
      initialize(page, entry);
    return entry;
  }

  /// Its bytes, whatever the protection.
  static char *bytesOf(int64_t page) { return toPointer(BackDoor + offsetOf(page)); }
  /// Without the writes that have not been released.
  const char *released(int64_t page);

  /// For a Clean or Owned page.
  void open(int64_t page);
  /// To any state but Open. The protection is the caller's business.
  void become(int64_t page, State state);
  /// Takes its writes as released. An Invalid page becomes Clean.
  void settle(int64_t page);
  /// Likewise for an Open page that threads may be writing, and says what they have written.
  void release(int64_t page, Diff &diff);
  /// What is not released of a page in any state.
  void compare(int64_t page, Diff &diff);
  /// Takes in another rank's writes. Unless it `isInUse`, it has to be settled afterwards.
  void apply(const Diff &diff, bool isInUse);
  std::map<int, Ranges> byHome(const Ranges &pages);

  /// For pages of this home that another rank is about to get.
  void lend(const Ranges &pages);
  /// The Open pages that differ from their twins. Those that have long not done so become Clean.
  Ranges findWrites();

  Protection protection;

private:
  static void initialize(int64_t page, Page &entry);
  [[nodiscard]] char *twinOf(const Page &entry) const { return twins + (entry.twin * PageBytes); }
  char *newTwin(Page &entry);
  char *ownTwin(Page &entry);

  Page *entries;
  char *twins;
  std::uint32_t twinCount = 1;
  std::vector<std::uint32_t> freeTwins;
  /// All Open pages, and maybe some others.
  std::vector<int64_t> listed;
};

} // namespace quern::runtime::dsm
