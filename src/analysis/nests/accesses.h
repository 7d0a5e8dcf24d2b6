// How a unit moves through memory as its loops go round.
//
//   do j = 1, m
//     do i = 1, n
//       y(j) = y(j) + a(j, i)       along j, both are Near; along i, y is Still and a is Far
//     end do                        and the i loop has a recurrence
//   end do
#pragma once

#include "analysis/nests/nest.h"

namespace quern::analysis {

enum class Motion : std::uint8_t { Still, Near, Far };

struct Reference {
  const ir::Variable *variable = nullptr;
  bool writes = false;
  /// For each level.
  std::vector<Motion> motions;
  /// What one more iteration adds to the memory that it covers.
  std::int64_t bytes = 0;
};

/// The accesses to arrays in a loop, but for those in the skeleton's loops inside it. Of those a
/// constant distance apart, one stands for all.
std::vector<Reference> findReferences(Nest &nest, LoopId loop);

/// Whether an iteration of the loop does so little that it cannot hide a wait for memory or a
/// result.
bool hasShortBody(const Nest &nest, LoopId loop);

/// Whether two loops directly inside the outermost go through one array.
bool loopsShareArray(Nest &nest);

/// How many arrays the units go through in loops as deep as those of the first.
std::int64_t countArrays(Nest &nest, const std::vector<UnitId> &units);

/// The pieces of an array's lines that an innermost loop walks, one for each iteration of the loop
/// around it.
struct Walk {
  LoopId loop = 0;
  /// Where an index of 0 would lead, in the coordinates of the loops around.
  Poly address;
  /// The bytes from index to index, and from line to line in the order in which they come.
  std::int64_t stride = 0;
  Poly pitch;
};

/// Each sweep's first such walk through each array that is not `excluded`, among loops at `level`.
std::vector<Walk> findWalks(Nest &nest, std::size_t level,
                            const std::set<const ir::Variable *> &excluded);

/// The loops with no loop and no call in them, whose iterations share no element that one writes.
std::set<LoopId> findVectorLoops(Nest &nest);

/// An estimate of the bytes that the units use in one iteration of the outermost loop.
Poly bytesPerIteration(Nest &nest, const std::vector<UnitId> &units);

/// Whether its innermost loop is short, and passes floating-point values to it from earlier
/// iterations.
bool waitsOnRecurrence(Nest &nest, UnitId id);

} // namespace quern::analysis
