// Protects the leader's pages, so that its sequential code faults on reading what another rank has
// written, and on writing what another rank holds.
#pragma once

#include "directory.h"

namespace quern::runtime::mpi {

/// Each allows less than the one before.
enum class Access : std::uint8_t { Write, Read, None };

using Protections = std::vector<std::pair<Range, Access>>;

/// A few runs of pages that hold `ranges`.
Ranges pagesAround(Ranges ranges);

/// For `pages` of arrays: no more than `directory` allows, and at least `least`, which it must.
Protections allowedIn(const Ranges &pages, Directory &directory, Access least = Access::None);

class Guard {
public:
  [[nodiscard]] Access at(int64_t address) const { return granted.at(address); }
  [[nodiscard]] bool allows(Range range, Access access) const;
  [[nodiscard]] bool isOpen() const { return granted.pieces() == 1; }
  /// Allows at least `access` to `pages`.
  void open(const Ranges &pages, Access access);
  /// These take only pages of arrays.
  void set(Range pages, Access access);
  void set(const Protections &protections);
  /// Each piece is a mapping, of which Linux gives a process 65,530.
  [[nodiscard]] bool isFragmented() const { return granted.pieces() > 16384; }

private:
  RangeMap<Access> granted;
};

} // namespace quern::runtime::mpi
