// The array regions of a shaped root, for one iteration of the loop under study.
//
//   do j = 1, m
//     w(1:n) = a(1:n, j)                  WRITE and must-write: w(1:n)
//     if (a(1, j) > 0) w(n + 1) = 0       WRITE only: w(n + 1)
//     b(1:n, j) = w(0:n-1) + w(1:n)       READ: w(0:n); IN, read before it is written: w(0)
//   end do
//
// READ, WRITE and IN may be larger than the truth, and must-write smaller.
#pragma once

#include "analysis/regions/roots.h"

namespace quern::analysis {

/// The elements that `uses`, all of one step, touch where that step executes.
Set region(llvm::ArrayRef<const Use *> uses, Domains &domains);

/// READ or WRITE. What varies within an iteration is eliminated, but for the atoms `kept`.
Set mayTouch(const Root &root, bool writes, llvm::ArrayRef<AtomId> kept, Domains &domains);

struct Flow {
  /// IN, over all iterations.
  Set exposed;
  /// The first use that adds to `exposed`.
  const Use *firstExposed = nullptr;
  /// Must-write, in the last iteration.
  Set writtenLast;
};

/// Gives up, with only part of `exposed`, as soon as `isHopeless` holds for that part.
Flow findFlow(const Root &root, Domains &domains, llvm::function_ref<bool(const Set &)> isHopeless);

/// Some of IN, unless that is empty, for an iteration of a loop that holds all the root's uses.
Set findExposed(const Root &root, const Step &loop, Domains &domains);

/// Where a set of the root's elements is not empty.
Set whereNonEmpty(const Set &elements, const Root &root, Domains &domains);

/// Whether each read of a scalar follows a write that plainly executes whenever it does.
bool isPlainlyPrivate(const Root &root);

} // namespace quern::analysis
