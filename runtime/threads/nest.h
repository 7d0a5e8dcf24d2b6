// A nest that is being run: its buffers, and the calls of its body.
#pragma once

#include "call.h"

namespace quern::runtime {

/// Where each kind of buffer starts, or how many bytes it takes.
struct Areas {
  std::int64_t temporary = 0;
  std::int64_t ofThread = 0;
  std::int64_t ofTile = 0;
};

struct Nest {
  Body body;
  Body merge;
  const Argument *arguments;
  std::int64_t count;
  std::int64_t flags;
  int threads;
  /// More threads take part than can run at once.
  bool crowded;
  /// The most rows that a tile uses of a Window, and that a whole chain does.
  std::int64_t windowRows = 0;
  std::int64_t chainRows = 0;
  /// Those that are kept around each cut of a Window with Lines, and the most cuts.
  std::int64_t cutRows = 0;
  std::int64_t cuts = 0;
  Areas sizes;
  Areas starts;

  /// The Lines that follow an argument, or null.
  [[nodiscard]] const Argument *linesOf(std::int64_t number) const {
    return number + 1 < count && arguments[number + 1].sharing == Sharing::Lines
               ? &arguments[number + 1]
               : nullptr;
  }
  /// Gives the arguments their addresses, and returns where the areas end. A Window gets the start
  /// of its buffer, and its Lines the start of those for the cuts.
  Areas place(Areas next, Addresses &addresses) const;
  /// Likewise, for a thread and for the tile that leaves its partial results in `slot`.
  void place(int member, std::int64_t slot, Addresses &addresses) const;
  /// Returns false if the body declines the tile.
  bool offer(const Tile &tile, bool mustRun, Addresses &addresses) const;
  void mergeSlot(std::int64_t slot) const;
};

} // namespace quern::runtime
