// Orders the statements of a form for all lanes at once.
//
//   do i = 2, n                                do i = 2, n
//     w(i) = a(i, j) - w(i - 1)                  for the lanes, as a vector:
//     a(i, j) = 2*w(i)                    =>       t = a(i, j); w(i) = t - w(i - 1)
//     if (w(i) < 0) call fix(a(i, j))              u = 2*w(i); a(i, j) = u
//                                                for each lane: if (w(i) < 0) ...
//
// In a group of many vectors, the lanes that take a branch are listed, and what the branch reads
// is packed into vectors of its own. So no lane computes what its iteration would not.
//
// What is the same in all lanes stays outside the loops over them. The host compiler may reorder
// the accesses of a vector loop, so in one of those no access to shared memory follows a store that
// it may meet.
#pragma once

#include "plan/lanes/variation.h"
#include "plan/lanes/vectors.h"

namespace quern::plan {

struct Runs {
  /// The index of the loops over the lanes, from 0. The statements in them do not name it yet.
  const ir::Variable *lane = nullptr;
  /// The lanes of one vector, and the most that a group has.
  int width = 0;
  int span = 0;
  /// If those differ, it holds the number of vectors in this group.
  const ir::Variable *vectors = nullptr;
  /// Then also, the index of the loops over just the lanes that take a branch, from 0, and the
  /// scalars that have a value for each of those.
  const ir::Variable *slot = nullptr;
  std::set<const ir::Variable *> packed;
  ir::Block code;
  /// The scalars that carry a value for each lane from one such loop to another.
  std::set<const ir::Variable *> carried;

  [[nodiscard]] bool isOverLanes(const ir::Stmt &stmt) const {
    const auto *loop = stmt.as<ir::Loop>();
    return loop != nullptr && (loop->index == lane || loop->index == slot);
  }
};

/// Throws Obstacle.
Runs scheduleRuns(Form &form, Variation &variation, const Vectors &vectors, int width, int span);

} // namespace quern::plan
