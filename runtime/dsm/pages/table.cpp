#include "table.h"

#include "../roster.h"

#include <cstring>
#include <sys/mman.h>

namespace quern::runtime::dsm {
namespace {

constexpr int Both = PROT_READ | PROT_WRITE;

/// Comparing this many pages costs about as much as protecting them and taking a fault.
constexpr int64_t FewPages = 64;

bool isOnOwnStack(int64_t page) {
  return holds(Stacks, page) && space.rankOfStack(page) == roster->job.rank;
}

} // namespace

Table::Table(int file)
    : entries(reinterpret_cast<Page *>(
          mapOrFail({0, offsetOf(Heap.end) / PageBytes * int64_t{sizeof(Page)}}, Both))),
      twins(mapOrFail({0, Heap.size()}, Both)) {
  mapOrFail({BackDoor, BackDoor + offsetOf(Heap.end)}, Both, file);
  madvise(twins, Heap.size(), MADV_HUGEPAGE);
}

void Table::initialize(int64_t page, Page &entry) {
  if (holds(Stacks, page)) {
    entry.home = static_cast<std::int16_t>(space.rankOfStack(page));
    entry.state = isOnOwnStack(page) ? State::Owned : State::Invalid;
  } else {
    entry.state = State::Clean;
    entry.isBlank = space.startsAsZeros(page);
  }
}

const char *Table::released(int64_t page) {
  const Page &entry = (*this)[page];
  return entry.state == State::Open ? twinOf(entry) : bytesOf(page);
}

char *Table::newTwin(Page &entry) {
  if (freeTwins.empty())
    freeTwins.push_back(twinCount++);
  entry.twin = freeTwins.back();
  freeTwins.pop_back();
  return twinOf(entry);
}

char *Table::ownTwin(Page &entry) {
  return entry.twin != 0 ? twinOf(entry)
                         : static_cast<char *>(std::memset(newTwin(entry), 0, PageBytes));
}

void Table::open(int64_t page) {
  Page &entry = (*this)[page];
  if (!entry.isBlank)
    std::memcpy(newTwin(entry), bytesOf(page), PageBytes);
  if (!entry.isListed)
    listed.push_back(page);
  entry.state = State::Open;
  entry.isBlank = false;
  entry.isListed = true;
  entry.idle = 0;
}

void Table::become(int64_t page, State state) {
  Page &entry = (*this)[page];
  entry.isBlank = state == State::Clean && entry.state == State::Open && entry.twin == 0;
  entry.isOnTrial = entry.isOnTrial && state != State::Invalid;
  entry.isBusy = entry.isBusy && state != State::Clean;
  entry.isTouched = false;
  entry.wasOwned = entry.wasOwned || state == State::Owned;
  entry.state = state;
  if (entry.twin != 0)
    freeTwins.push_back(std::exchange(entry.twin, 0));
}

void Table::settle(int64_t page) {
  Page &entry = (*this)[page];
  entry.isBlank = false;
  if (entry.state == State::Invalid)
    entry.state = State::Clean;
  else if (entry.state == State::Open)
    std::memcpy(entry.twin != 0 ? twinOf(entry) : newTwin(entry), bytesOf(page), PageBytes);
}

void Table::compare(int64_t page, Diff &diff) {
  diff.page = page;
  diff.changed = 0;
  if (const Page &entry = (*this)[page]; entry.state == State::Open)
    diff.find(bytesOf(page), twinOf(entry));
}

void Table::release(int64_t page, Diff &diff) {
  compare(page, diff);
  diff.applyTo(ownTwin((*this)[page]), false);
}

void Table::apply(const Diff &diff, bool isInUse) {
  Page &entry = (*this)[diff.page];
  entry.isBlank = false;
  // A thread that waits still uses its own data.
  diff.applyTo(bytesOf(diff.page), isInUse || space.isPinned(diff.page));
  if (entry.state == State::Open && isInUse)
    diff.applyTo(ownTwin(entry), false);
}

std::map<int, Ranges> Table::byHome(const Ranges &pages) {
  std::map<int, Ranges> parts;
  forEachPage(pages, [&](int64_t page) { append(parts[(*this)[page].home], page); });
  return parts;
}

void Table::lend(const Ranges &pages) {
  const Ranges owned =
      select(pages, [&](int64_t page) { return (*this)[page].state == State::Owned; });
  // A seam is likely to be written again, and a piece of a large request is not.
  const int64_t longest = countPages(owned) > 2 * FewPages ? FewPages / 16 : FewPages;
  Ranges closed;
  for (const Range run : owned)
    forEachPage(run, [&](int64_t page) {
      if (run.size() <= longest * PageBytes || space.isPinned(page))
        open(page);
      else
        append(closed, page);
    });
  for (const Range run : closed)
    protection.limit(run, Access::Read);
  forEachPage(closed, [&](int64_t page) { become(page, State::Clean); });
}

Ranges Table::findWrites() {
  constexpr int64_t IdleComparisons = 4096;
  constexpr int64_t MostIdle = 32;
  const auto isGone = [&](int64_t page) {
    Page &entry = (*this)[page];
    entry.isListed = entry.state == State::Open;
    return !entry.isListed;
  };
  listed.erase(std::remove_if(listed.begin(), listed.end(), isGone), listed.end());
  std::sort(listed.begin(), listed.end());
  const auto count = static_cast<int64_t>(listed.size());
  const int64_t patience = std::clamp<int64_t>(IdleComparisons / (count + 1), 1, MostIdle);
  // The C library hands the kernel its variables without touching them first.
  const auto closes = [&](int64_t page) {
    return (*this)[page].idle >= ((*this)[page].isBusy ? patience : 1) && !space.isPinned(page) &&
           (count > 2 * FewPages || !isOnOwnStack(page));
  };
  Ranges closing;
  for (const int64_t page : listed)
    if (closes(page))
      append(closing, page);
  for (const Range run : closing)
    protection.limit(run, Access::Read);

  Ranges written;
  for (const int64_t page : listed) {
    Page &entry = (*this)[page];
    if (entry.isTouched || std::memcmp(bytesOf(page), twinOf(entry), PageBytes) != 0) {
      entry.isTouched = false;
      entry.idle = 0;
      entry.isBusy = true;
      append(written, page);
    } else if (closes(page)) {
      become(page, State::Clean);
    } else if (entry.idle < MostIdle) {
      ++entry.idle;
    }
  }
  return written;
}

} // namespace quern::runtime::dsm
