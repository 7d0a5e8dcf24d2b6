#include "guard.h"

#include "../threads/pages.h"
#include "cluster.h"
#include "space.h"

#include <sys/mman.h>
#include <utility>

namespace quern::runtime::mpi {
namespace {

/// More pieces than this cost more to protect one by one than the faults that it would save.
constexpr std::size_t MostAtOnce = 64;

Access allowedBy(const Copies &copies) {
  return copies.isLeadersAlone() ? Access::Write : copies.isHeldBy(0) ? Access::Read : Access::None;
}

} // namespace

void Guard::set(Range pages, Access access) {
  Range changed{pages.end, pages.begin};
  granted.visit(pages, [&](Range part, Access current) {
    if (current != access)
      changed = {std::min(changed.begin, part.begin), part.end};
  });
  if (changed.empty())
    return;
  const int protection = access == Access::Write  ? PROT_READ | PROT_WRITE
                         : access == Access::Read ? PROT_READ
                                                  : PROT_NONE;
  if (mprotect(toPointer(changed.begin), changed.size(), protection) != 0)
    fail("cannot protect the pages of an array");
  granted.assign(changed, access);
}

void Guard::open(Ranges ranges, Access access) {
  for (Range &range : ranges)
    range = range.outward(pageBytes());
  normalize(ranges);
  for (int64_t gap = pageBytes(); ranges.size() > MostAtOnce; gap *= 2)
    normalize(ranges, gap);
  Ranges closed;
  for (const Range range : ranges)
    granted.visit(range, [&](Range part, Access current) {
      if (current > access)
        closed.push_back(part);
    });
  normalize(closed);
  for (const Range pages : closed)
    set(pages, access);
  opened.insert(opened.end(), closed.begin(), closed.end());
}

void Guard::follow(Range pages, const Directory &directory, Access least) {
  RangeMap<Access> wanted;
  directory.visit(pages, [&](Range part, const Copies &copies) {
    if (wanted.pieces() <= MostAtOnce)
      wanted.edit(part.outward(pageBytes()), [&](Range /*pages*/, Access &access) {
        access = std::max(access, allowedBy(copies));
      });
  });
  // Allowing too little costs only a fault.
  if (wanted.pieces() > MostAtOnce)
    set(pages, least);
  else
    wanted.visit(pages, [&](Range part, Access access) { set(part, access); });
}

void Guard::close(const Ranges &pages, const Directory &directory, Access least) {
  for (const Range range : pages)
    follow(range, directory, least);
  for (const Range range : std::exchange(opened, {}))
    if (std::none_of(pages.begin(), pages.end(), [&](Range done) { return done.covers(range); }))
      follow(range, directory, Access::None);
}

} // namespace quern::runtime::mpi
