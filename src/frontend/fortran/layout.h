// Lays out COMMON blocks and EQUIVALENCE sets as gfortran does.
//
//   integer i;  real r(2);  real*8 d
//   common /c/ i, r
//   equivalence (r, d)
//
// puts i at 0, and both r and d at 8: a member is padded until all that overlay it are aligned.
#pragma once

#include "frontend/fortran/flang_fwd.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace quern::frontend {

/// The COMMON and EQUIVALENCE statements of one scope.
struct StorageAssociation {
  struct Member {
    const Symbol *symbol = nullptr;
    std::int64_t bytes = 0;
    /// 0 if gfortran's size or alignment for it is not known.
    std::int64_t alignment = 0;
  };
  struct Position {
    Member member;
    std::int64_t offset = 0;
  };

  std::map<std::string, std::vector<Member>> commonBlocks;
  /// The positions in one set are the same byte.
  std::vector<std::vector<Position>> equivalences;
};

/// Variables that share one block of memory.
struct SharedBlock {
  /// Absent for an EQUIVALENCE that has no part in COMMON.
  std::optional<std::string> commonName;
  /// Each member, with the offset of its first byte.
  std::vector<StorageAssociation::Position> members;
  std::int64_t bytes = 0;
  /// Whether the offsets are certain.
  bool isExact = true;
};

std::vector<SharedBlock> layOut(const StorageAssociation &association);

} // namespace quern::frontend
