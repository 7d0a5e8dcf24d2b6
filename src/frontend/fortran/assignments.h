// Turns assignments of all kinds, WHERE and FORALL into scalar assignments in loops.
//
//   a(2:n) = a(2:n) / a(1) + b(:n-1)          t = a(1)
//                                             do i = 0, n - 2
//                                               a(i + 2) = a(i + 2) / t + b(i + 1)
//
// Fortran evaluates the whole right side first, so the loop is right only if no iteration reads
// what another one writes. `a(2:n) = a(:n-1)` needs a temporary array, and is not translated.
#pragma once

#include "frontend/fortran/expressions.h"

namespace quern::frontend {

/// Emits the statement, or throws Unmodelled. If it comes to one loop and scalar code that can be
/// copied, the loop gets `site`.
void translateAssignment(const AssignmentSyntax &syntax, std::optional<ir::LoopSite> site,
                         Expressions &expressions);

/// Emits the loops and the mask of a FORALL or DO CONCURRENT around `body`.
void forEachIndex(const AssignmentSyntax &header, Expressions &expressions,
                  llvm::function_ref<void()> body);

/// Whether running `code` may change the value of `expr`.
bool mayChange(const ir::ExprPtr &expr, const ir::Block &code);

} // namespace quern::frontend
