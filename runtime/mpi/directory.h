// Which ranks hold each byte of the leader's memory up to date. Only the leader knows.
//
//   rank 1 writes u(:, 51:100)         only rank 1 holds those columns
//   rank 0 reads u(:, 0:51)            a move of column 51 from rank 1; both now hold it
#pragma once

#include "ranges.h"

#include <bitset>

namespace quern::runtime::mpi {

/// Ranks beyond these stay idle.
inline constexpr int MaxRanks = 512;

struct Copies {
  /// The rank that wrote it last, which holds it.
  int writer = 0;
  /// The others that do.
  std::bitset<MaxRanks> readers;
  /// The leader has scanned it, and remembers what it found.
  bool isWatched = false;

  [[nodiscard]] bool isHeldBy(int rank) const { return rank == writer || readers[rank]; }
  /// Whether the leader can write it without telling anyone.
  [[nodiscard]] bool isLeadersAlone() const { return *this == Copies{}; }
  bool operator==(const Copies &other) const {
    return writer == other.writer && isWatched == other.isWatched && readers == other.readers;
  }
};

/// What goes from one rank to another.
using Moves = std::map<std::pair<int, int>, Ranges>;

class Directory : public RangeMap<Copies> {
public:
  /// Adds the moves that give `rank` what it lacks of `range`.
  void read(int rank, Range range, Moves &moves) {
    edit(range, [&](Range part, Copies &copies) {
      if (copies.isHeldBy(rank))
        return;
      moves[{copies.writer, rank}].push_back(part);
      copies.readers.set(rank);
    });
  }

  void write(int rank, Range range) {
    edit(range, [&](Range /*part*/, Copies &copies) { copies = {rank, {}, false}; });
  }
};

} // namespace quern::runtime::mpi
