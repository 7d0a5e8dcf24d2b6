#include "protection.h"

namespace quern::runtime::dsm {
namespace {

/// Of the 65,530 that a process gets by default.
constexpr std::size_t MostPieces = 40'000;

} // namespace

Protection::Protection() {
  protect(space.data, Access::None);
  protect(space.zeroedData, Access::None);
}

void Protection::protect(Range pages, Access access) {
  space.protect(pages, access != Access::None, access == Access::Write);
  granted.assign(pages, access);
}

void Protection::set(Range pages, Access access) {
  if (granted.at(pages.begin) == access && granted.pieceAt(pages.begin).covers(pages))
    return;
  if (granted.pieces() > MostPieces)
    closeShortPieces();
  protect(pages, access);
}

void Protection::limit(Range pages, Access access) {
  if (granted.pieces() > MostPieces)
    closeShortPieces();
  Ranges tooOpen;
  granted.visit(pages, [&](Range part, Access current) {
    if (current > access)
      tooOpen.push_back(part);
  });
  mpi::normalize(tooOpen);
  for (const Range part : tooOpen)
    protect(part, access);
}

void Protection::closeShortPieces() {
  for (int64_t longest = PageBytes; granted.pieces() > MostPieces / 2; longest *= 4) {
    Ranges closed;
    granted.visit(mpi::Everything, [&](Range part, Access access) {
      if (access != Access::None && part.size() <= longest && !space.isPinned(part.end - 1))
        closed.push_back(part);
    });
    mpi::normalize(closed);
    for (const Range part : closed)
      protect(part, Access::None);
  }
}

} // namespace quern::runtime::dsm
