// Completes the preludes of a statement with the code that its text also stands for.
//
//   a = a/sum(a)          s = 0
//                         if (the first loop runs in parallel) then
//                           if (the second does not) a copy of the second
//                           skip the statement
//
// Once one loop has run, the prelude finishes the statement.
#pragma once

#include "ir/edits.h"

#include <llvm/ADT/ArrayRef.h>

namespace quern::emit {

/// Joins the preludes whose loops have one site. The result may hold labels.
ir::Prelude withSurroundings(llvm::ArrayRef<const ir::Prelude *> preludes);

} // namespace quern::emit
