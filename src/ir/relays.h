// Relays: procedures that the user did not write, and that only pass one call on.
//
// A dispatcher stands for a call through a pointer, which is its first argument:
//
//   y = (*f)(x)      =>      y = call_f(f, x)      if (f == &square) return square(x);
//                                                  if (f == &cube) return cube(x);
//                                                  return <some unknown procedure>(x);
//
// An adapter stands for a call from one language to the other. Analyses see both as any callee.
#pragma once

#include "ir/program.h"

#include <llvm/ADT/ArrayRef.h>

namespace quern::ir {

/// An empty relay that takes `arguments`, as the language of `source` passes them. `result` is
/// Type() for a subroutine.
Procedure &addRelay(Pool &pool, const Source &source, Location location, const std::string &name,
                    llvm::ArrayRef<ExprPtr> arguments, Type result);
/// How a relay passes one of its dummies on as it got it.
ExprPtr forwarded(const Variable &dummy);
/// The statement that makes `value` the relay's result, or only evaluates it if there is none.
Stmt yield(const Procedure &relay, const ExprPtr &value);

/// A dispatcher without branches.
Procedure &addDispatcher(Pool &pool, const Source &source, Location location,
                         const std::string &name, llvm::ArrayRef<ExprPtr> arguments, Type result);
/// `address` is a ProcedureRef.
void addBranch(Procedure &dispatcher, const ExprPtr &address, const ExprPtr &value);
/// The ProcedureRef that a branch of a dispatcher tests for.
const ExprPtr &addressIn(const Stmt &branch);
bool isDispatcher(const Procedure *procedure);

/// Whether code that Quern adds to `source` can take the address of the procedure.
bool isAddressable(const ProcedureRef &procedure, const Source &source);

/// The Storage::name of a Fortran dummy that the linker's symbol takes by value.
inline constexpr const char *ByValue = "%val";
/// In a Fortran Call that is `byValue`, the spelling of an Intrinsic that passes the address of its
/// operand's value.
inline constexpr const char *ByAddress = "%ref";

} // namespace quern::ir
