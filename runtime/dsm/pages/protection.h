// What this process's threads may do with each page without a fault.
//
// That may always be less than the page's state allows, which costs only a fault. So when the
// pieces come near Linux's limit on mappings, the short ones are simply closed.
#pragma once

#include "../memory/space.h"

namespace quern::runtime::dsm {

enum class Access : std::uint8_t { None, Read, Write };

class Protection {
public:
  Protection();

  [[nodiscard]] Access at(int64_t address) const { return granted.at(address); }
  [[nodiscard]] Range pieceAt(int64_t address) const { return granted.pieceAt(address); }
  void set(Range pages, Access access);
  /// Allows at most `access`.
  void limit(Range pages, Access access);

private:
  void protect(Range pages, Access access);
  void closeShortPieces();

  mpi::RangeMap<Access> granted;
};

} // namespace quern::runtime::dsm
