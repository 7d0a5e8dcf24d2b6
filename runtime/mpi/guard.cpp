#include "guard.h"

#include "../threads/pages.h"
#include "cluster.h"
#include "space.h"

#include <sys/mman.h>

namespace quern::runtime::mpi {
namespace {

/// More pieces than this cost more to protect one by one than the faults that it would save.
constexpr std::size_t MostAtOnce = 16;

Access allowedBy(const Copies &copies) {
  return copies.isLeadersAlone() ? Access::Write : copies.isHeldBy(0) ? Access::Read : Access::None;
}

} // namespace

Ranges pagesAround(Ranges ranges) {
  for (Range &range : ranges)
    range = range.outward(pageBytes());
  normalize(ranges);
  coarsen(ranges, MostAtOnce, pageBytes());
  return ranges;
}

Protections allowedIn(const Ranges &pages, Directory &directory, Access least) {
  Protections protections;
  for (const Range range : pages) {
    RangeMap<Access> wanted;
    directory.visit(range, [&](Range part, const Copies &copies) {
      if (wanted.pieces() <= MostAtOnce)
        wanted.edit(part.outward(pageBytes()), [&](Range /*pages*/, Access &access) {
          access = std::max(access, allowedBy(copies));
        });
    });
    // Allowing too little costs only a fault.
    if (wanted.pieces() > MostAtOnce)
      protections.emplace_back(range, least);
    else
      wanted.visit(range,
                   [&](Range part, Access access) { protections.emplace_back(part, access); });
  }
  return protections;
}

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

void Guard::set(const Protections &protections) {
  for (const auto &[pages, access] : protections)
    set(pages, access);
}

bool Guard::allows(Range range, Access access) const {
  bool all = true;
  granted.visit(range, [&](Range /*part*/, Access current) { all = all && current <= access; });
  return all;
}

void Guard::open(const Ranges &pages, Access access) {
  Ranges closed;
  for (const Range range : pages)
    granted.visit(range, [&](Range part, Access current) {
      if (current > access)
        closed.push_back(part);
    });
  normalize(closed);
  for (const Range range : closed)
    set(range, access);
}

} // namespace quern::runtime::mpi
