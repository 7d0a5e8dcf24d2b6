// Turns assignments of all kinds, WHERE and FORALL into scalar assignments in loops.
//
//   a(2:n) = a(2:n) / a(1) + b(:n-1)          t = a(1)
//                                             do i = 0, n - 2
//                                               a(i + 2) = a(i + 2) / t + b(i + 1)
//
// Fortran evaluates the whole right side first, so the loop is right only if no iteration reads
// what another one writes. Otherwise, as in `a(2:n) = a(:n-1)`, one loop fills a temporary array
// and a second one copies it.
#pragma once

#include "frontend/fortran/expressions.h"

namespace quern::frontend {

/// Emits the statement, or throws Unmodelled. Its loops get `site` where addSites allows.
void translateAssignment(const AssignmentSyntax &syntax, const std::optional<ir::LoopSite> &site,
                         Expressions &expressions);

/// The same for a CALL statement, which is a loop if it is elemental.
void translateCall(const Syntax &call, const std::optional<ir::LoopSite> &site,
                   Expressions &expressions);

/// Emits the loops and the mask of a FORALL or DO CONCURRENT around `body`.
void forEachIndex(const AssignmentSyntax &header, Expressions &expressions,
                  llvm::function_ref<void()> body);

} // namespace quern::frontend
