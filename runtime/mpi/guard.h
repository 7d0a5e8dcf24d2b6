// Protects the leader's pages, so that its sequential code faults on reading what another rank has
// written, and on writing what another rank holds.
#pragma once

#include "directory.h"

namespace quern::runtime::mpi {

/// Each allows less than the one before.
enum class Access : std::uint8_t { Write, Read, None };

class Guard {
public:
  [[nodiscard]] Access at(int64_t address) const { return granted.at(address); }
  /// Allows at least `access` to `ranges`, and maybe to more, until the next `close`.
  void open(Ranges ranges, Access access);
  /// Allows no more than `directory` does, in `pages` and in what is open. It allows at least
  /// `least` in `pages`, which the directory must.
  void close(const Ranges &pages, const Directory &directory, Access least = Access::None);
  /// `pages` are whole pages of arrays.
  void set(Range pages, Access access);
  /// Each piece is a mapping, of which Linux gives a process 65,530.
  [[nodiscard]] bool isFragmented() const { return granted.pieces() > 16384; }

private:
  void follow(Range pages, const Directory &directory, Access least);

  RangeMap<Access> granted;
  Ranges opened;
};

} // namespace quern::runtime::mpi
