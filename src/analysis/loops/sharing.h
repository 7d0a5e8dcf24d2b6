// How threads can share a variable that the loop writes.
//
//   do j = 1, m
//     k = k + 2                    k: an induction variable
//     w(1:n) = a(1:n, j)           w: private
//     b(k) = sum(w(1:n))           b: shared, since no two iterations meet
//     h(bin(j)) = h(bin(j)) + 1    h: a reduction
//   end do
#pragma once

#include "analysis/loops/context.h"

namespace quern::analysis {

/// Throws Obstacle if the trace, which follows an integer by its own name alone, could miss a write
/// to a part of the root through another.
void checkViews(const Root &root);

/// Adds to the facts the Sharing and the tests that a written root needs, or throws Obstacle.
/// Returns whether threads share it.
bool decideSharing(Root &root, const LoopContext &context);

/// Likewise for a shaped root, if each thread can have a copy of it. Returns whether it can.
bool privatize(Root &root, const LoopContext &context);

/// Adds a Private Sharing for a shaped root, whatever its values, if copies of it can be made.
bool giveCopies(Root &root, const LoopContext &context);

/// Throws Obstacle unless each Companion and its leader are set only together.
void checkCompanions(const std::vector<Root> &roots, const LoopContext &context);

} // namespace quern::analysis
