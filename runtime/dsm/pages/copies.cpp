#include "copies.h"

#include <sys/mman.h>

namespace quern::runtime::dsm {
namespace {

/// Faults that follow on from each other look twice as far ahead each time, up to 2 to this power.
constexpr int LongestStride = 9;
constexpr int64_t LongestRun = PageBytes << LongestStride;
/// What is taken past the end of a rank's share gets two users, and so twins and second copies.
/// That adds up where a walk ends in many rows. And a page on trial is to show where the share
/// ends.
constexpr int StrideInRows = 5;
constexpr int StrideOnTrial = 3;
/// A twin costs much less than a fault, and a page of zeros needs none.
constexpr int FirstWritingStride = 3;
constexpr int FirstBlankStride = 5;
/// After so many faults here and there in a group of pages, all of it is taken.
constexpr int MostStrays = 4;
constexpr int64_t GroupBytes = 64 * PageBytes;
constexpr int64_t ShortBytes = 16 * PageBytes;

/// Maps the pages in one go, which costs much less than a minor fault for each.
void populate(char *start, int64_t bytes) {
  constexpr int PopulateRead = 22; // MADV_POPULATE_READ, which older headers lack.
  if (bytes > 4 * PageBytes)
    madvise(start, bytes, PopulateRead);
}

Access allowedBy(State state) { return state == State::Clean ? Access::Read : Access::Write; }

} // namespace

int Copies::Walk::follow(int64_t address, int64_t reach) {
  constexpr int MostRows = 64;
  const int64_t moved = address - std::exchange(last, address);
  if (std::abs(moved - step) < PageBytes && std::abs(step) > GroupBytes / MostStrays + reach) {
    hasRows = true;
    return rows = std::min(4 * rows + 3, MostRows);
  }
  step = moved;
  return rows = 0;
}

Page &Copies::recent(int64_t page) {
  Page &entry = table[page];
  if (entry.phase != phase) {
    entry.phase = phase;
    entry.strays = 0;
    entry.strides = {};
  }
  return entry;
}

int64_t Copies::pass(int64_t page, bool areLost, Range area) {
  const int64_t limit = std::min(page + LongestRun, area.end);
  while (page < limit && (table[page].state == State::Invalid && table[page].wasOwned) == areLost)
    page += PageBytes;
  return page;
}

Ranges Copies::takeBack(int64_t page, Range area) {
  constexpr int MostRuns = 64;
  lostRuns = std::min(4 * lostRuns, MostRuns);
  Ranges runs;
  for (int left = lostRuns; left > 0; --left) {
    const Range run{page, pass(page, true, area)};
    if (run.size() <= ShortBytes || run.size() == LongestRun)
      break;
    runs.push_back(run);
    nextLost = page = pass(run.end, false, area);
  }
  return runs;
}

Ranges Copies::lookAhead(const Touch &touch) {
  const int64_t page = pageAt(touch.address).begin;
  const Page own = table[page];
  const auto isAlike = [&](int64_t other) {
    return holds(touch.area, other) && table[other].state == own.state &&
           table[other].isOnTrial == own.isOnTrial;
  };
  const auto grow = [&](int64_t from, int64_t before, int64_t after) {
    Range run = pageAt(from);
    while (run.end <= from + after && isAlike(run.end))
      run.end += PageBytes;
    while (run.begin > from - before && isAlike(run.begin - PageBytes))
      run.begin -= PageBytes;
    return run;
  };
  const bool isLacking = own.state == State::Invalid || own.isOnTrial;
  if (!isLacking && (own.state != State::Clean || !touch.writes))
    return {grow(page, LongestRun, LongestRun)};

  // The page where a run begins may be shared with its neighbour.
  const bool isLost = own.state == State::Invalid && own.wasOwned && !holds(Stacks, page);
  if (isLost && std::abs(page - nextLost) <= PageBytes)
    if (Ranges runs = takeBack(page, touch.area); !runs.empty())
      return runs;

  // A short run costs little more than one page of it.
  if (const Range run = grow(page, ShortBytes, ShortBytes);
      own.state == State::Invalid && run.size() <= ShortBytes && !holds(Stacks, page))
    return {run};

  const int kind = isLacking ? 0 : 1;
  const auto strideAt = [&](int64_t other) {
    return holds(touch.area, other) ? recent(other).strides[kind] : 0;
  };
  const int below = strideAt(page - PageBytes);
  // Beneath another thread's variables lie its live frames.
  const int above = holds(Stacks, page) ? 0 : strideAt(page + PageBytes);
  const int least = isLacking ? 0 : own.isBlank ? FirstBlankStride : FirstWritingStride;
  Walk &walk = walks[mpi::scramble(addressOf(touch.instruction) + kind) % walks.size()];
  // A new row is likely to be about as long as the last.
  const int wanted =
      below + above > 0 || holds(Stacks, page) ? std::max(below, above) : walk.stride - 1;
  const int stride = walk.stride = own.isOnTrial ? StrideOnTrial
                                   : walk.hasRows && below + above > 0
                                       ? StrideInRows
                                       : std::clamp(wanted, least, LongestStride);
  const int64_t reach = (PageBytes << stride) - PageBytes;
  const int64_t back = below >= above ? -PageBytes : PageBytes;
  Ranges pages;
  const auto addRow = [&](int64_t from) {
    pages.push_back(below >= above ? grow(from, 0, reach) : grow(from, reach, 0));
    // The writes have gone through all that the last fault opened.
    for (int64_t other = from + back;
         kind == 1 && strideAt(other) > 0 && table[other].state == State::Open &&
         std::abs(other - from) <= reach + PageBytes;
         other += back)
      table[other].isTouched = true;
  };
  addRow(page);
  if (const int64_t end = pages.front().end;
      isLost && below > StrideOnTrial && pass(end, true, touch.area) == end) {
    nextLost = pass(end, false, touch.area);
    lostRuns = 1;
  }
  for (int rows = holds(Stacks, page) ? 0 : walk.follow(touch.address, reach); rows > 0; --rows) {
    const int64_t next = pageAt(walk.last + walk.step).begin;
    if (!isAlike(next) || strideAt(next + back) != std::max(below, above))
      break;
    walk.last += walk.step;
    addRow(next);
  }
  if (const Range group = pageAt(page).outward(GroupBytes) & touch.area;
      below == 0 && above == 0 && ++recent(group.begin).strays >= MostStrays) {
    recent(group.begin).strays = 0;
    pages = unite(std::move(pages), select({group}, isAlike));
  }
  mpi::normalize(pages);
  forEachPage(pages, [&](int64_t other) { recent(other).strides[kind] = stride + 1; });
  return pages;
}

/// All of `pages` have one state.
void Copies::allow(const Touch &touch, const Ranges &pages) {
  const Page &first = table[pages.front().begin];
  const bool isInvalid = first.state == State::Invalid;
  const bool opens = touch.writes && (isInvalid || first.state == State::Clean);
  if (isInvalid || opens)
    peer.tally.fault(touch.instruction, touch.address, pages);
  if (isInvalid || first.isOnTrial)
    for (const Range run : pages)
      peer.history.note(run);
  if (isInvalid)
    fetch(pages);
  // They may be on their way to another rank.
  if (opens)
    post.awaitRaw();
  forEachPage(pages, [&](int64_t page) {
    table[page].isOnTrial = false;
    if (opens)
      table.open(page);
  });
  if (opens)
    table[pageAt(touch.address).begin].isTouched = true;
  for (const Range run : pages) {
    table.protection.set(run, allowedBy(first.state));
    if (isInvalid || opens)
      populate(toPointer(run.begin), run.size());
  }
}

void Copies::resolve(const Touch &touch) {
  if (table.protection.at(touch.address) < (touch.writes ? Access::Write : Access::Read))
    allow(touch, lookAhead(touch));
  // The stack has come back to pages that held shared variables. The C library will hand the kernel
  // variables there without touching them first, and the kernel will put signals there.
  constexpr int64_t Frames = 8 * PageBytes;
  const Range near = Range{touch.stackPointer - Frames, touch.stackPointer}.inward(PageBytes);
  if (holds(touch.area, touch.stackPointer) && touch.address < touch.stackPointer + PageBytes)
    forEachPage(near & touch.area, [&](int64_t page) {
      if (table.protection.at(page) != Access::Write)
        allow({page, true, touch.instruction, 0, touch.area}, {pageAt(page)});
    });
}

void Copies::fetch(const Ranges &pages) {
  const std::map<int, Ranges> byHome = table.byHome(pages);
  for (const auto &[home, runs] : byHome)
    post.send(home, Message(Kind::Fetch).put(runs));
  for (const auto &[home, runs] : byHome) {
    for (const Range run : runs) {
      populate(Table::bytesOf(run.begin), run.size());
      post.receiveRaw(home, Table::bytesOf(run.begin), run.size());
    }
  }
  post.awaitRaw();
  forEachPage(pages, [&](int64_t page) { table.settle(page); });
  peer.tally.received(pages);
}

void Copies::refresh(const Ranges &pages) {
  std::vector<char> copies(mpi::sizeOf(pages));
  const std::map<int, Ranges> byHome = table.byHome(pages);
  char *next = copies.data();
  for (const auto &[home, runs] : byHome) {
    post.send(home, Message(Kind::Fetch).put(runs));
    for (const Range run : runs)
      post.receiveRaw(home, std::exchange(next, next + run.size()), run.size());
  }
  post.awaitRaw();
  next = copies.data();
  for (const auto &[home, runs] : byHome)
    forEachPage(runs, [&](int64_t page) {
      Diff diff; // NOLINT(*-member-init)
      diff.page = page;
      diff.find(std::exchange(next, next + PageBytes), table.released(page));
      table.apply(diff, true);
    });
  peer.tally.received(pages);
}

void Copies::serveFetch(Message &request) {
  const Ranges pages = request.getList<Range>();
  table.lend(pages);
  for (const Range run : pages) {
    if (select({run}, [&](int64_t page) { return table[page].state == State::Open; }).empty()) {
      post.sendRaw(request.from, Table::bytesOf(run.begin), run.size());
      continue;
    }
    post.sendFilled(request.from, run.size(), [&](char *next) {
      forEachPage(run, [&](int64_t page) {
        std::memcpy(std::exchange(next, next + PageBytes), table.released(page), PageBytes);
      });
    });
  }
}

Ranges Copies::takeDiffs(Message &diffs, bool isInUse) {
  Ranges pages;
  while (!diffs.isRead()) {
    const Diff &diff = *reinterpret_cast<const Diff *>(diffs.take(0));
    diffs.take(diff.bytes());
    table.apply(diff, isInUse);
    peer.tally.received(diff.page, diff.bytes());
    append(pages, diff.page);
  }
  return pages;
}

} // namespace quern::runtime::dsm
