// Which ranks hold each byte of the leader's memory up to date. Only the leader knows.
//
//   rank 1 writes u(:, 51:100)         only rank 1 holds those columns
//   rank 0 reads u(:, 0:51)            a move of column 51 from rank 1; both now hold it
//
// A time step takes it through the same states again and again. A change that is known from an
// earlier step is therefore only noted, and is made if somebody looks before the state comes round.
#pragma once

#include "ranges.h"

#include <bitset>
#include <memory>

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

} // namespace quern::runtime::mpi

template <> struct std::hash<quern::runtime::mpi::Copies> {
  std::size_t operator()(const quern::runtime::mpi::Copies &copies) const {
    return hash<decltype(copies.readers)>()(copies.readers) +
           (2 * static_cast<std::size_t>(copies.writer)) + (copies.isWatched ? 1 : 0);
  }
};

namespace quern::runtime::mpi {

/// What goes from one rank to another.
using Moves = std::map<std::pair<int, int>, Ranges>;

class Directory {
public:
  /// Takes the directory from one state to another, with the same bytes watched.
  struct Change {
    std::vector<std::pair<Range, Copies>> pieces;
    /// The fingerprint that it leads to.
    std::uint64_t after = 0;
  };

  [[nodiscard]] const Copies &at(int64_t address) { return settled().at(address); }
  template <typename Look> void visit(Range range, const Look &look) {
    settled().visit(range, look);
  }
  template <typename Edit> void edit(Range range, const Edit &change) {
    settled().edit(range, [&](Range part, Copies &copies) {
      const Copies before = copies;
      change(part, copies);
      if (recording && !(copies == before)) {
        recording->pieces.emplace_back(part, copies);
        changesWatch = changesWatch || copies.isWatched != before.isWatched;
      }
    });
  }

  /// Adds the moves that give `rank` what it lacks of `range`.
  void read(int rank, Range range, Moves &moves);
  void write(int rank, Range range);

  // These do not make it catch up.
  [[nodiscard]] std::uint64_t fingerprint() const;
  [[nodiscard]] bool isWatched(Range range) const;

  void startRecording();
  /// Null if the edits since then cannot be repeated as a Change.
  std::shared_ptr<const Change> finishRecording();
  /// It must be in the state in which that was recorded.
  void repeat(const std::shared_ptr<const Change> &change);

private:
  RangeMap<Copies> &settled();

  RangeMap<Copies> copies;
  /// Noted, but not made.
  std::vector<std::shared_ptr<const Change>> pending;
  std::shared_ptr<Change> recording;
  bool changesWatch = false;
};

} // namespace quern::runtime::mpi
