// What the threads of one node have in common, outside the memory that is kept coherent.
#pragma once

#include "library/calls.h"
#include "openmp/team.h"
#include "roster.h"

#include <array>

namespace quern::runtime::dsm {

/// Where a thread waits for its next region.
struct alignas(2 * CacheLine) Door {
  Events bell;
  Start start{};
};

/// It starts as zeros.
struct Node {
  /// That of the outermost active region.
  Team team;
  /// By rank, for its first thread.
  std::array<Door, MaxRanks> doors;
  /// Counts the reasons for rank 0 to look at `lines`.
  alignas(CacheLine) Events errands;
  std::atomic<std::uint32_t> lineCount;
  std::array<Line, std::size_t{4} * MaxThreads> lines;
};

static_assert(sizeof(Node) <= NodeArea.end - NodeArea.begin);

inline Node &node() { return *reinterpret_cast<Node *>(toPointer(NodeArea.begin)); }

} // namespace quern::runtime::dsm
