// Flang's typed expressions, as the IR's types and values.
#pragma once

#include "frontend/fortran/flang_fwd.h"
#include "ir/expr.h"

#include <flang/Evaluate/tools.h>
#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {

/// Other for a type that the IR lacks.
ir::Type typeOf(const std::optional<Fortran::evaluate::DynamicType> &type);
/// The elements of a constant. Empty unless each is a literal of the IR.
std::vector<ir::ExprPtr> valuesOf(const Fortran::evaluate::Expr<Fortran::evaluate::SomeType> &expr);
/// Those of a part of a constant structure.
std::vector<ir::ExprPtr> valuesOf(const Fortran::evaluate::Expr<Fortran::evaluate::SomeType> &expr,
                                  llvm::ArrayRef<const Symbol *> components);

/// In the order of the source, so that the IR does not depend on addresses.
template <typename Expr> std::vector<const Symbol *> symbolsIn(const Expr &expr) {
  std::vector<const Symbol *> symbols;
  for (const Symbol &symbol : Fortran::evaluate::CollectSymbols(expr))
    symbols.push_back(&symbol);
  llvm::sort(symbols, [](const Symbol *a, const Symbol *b) {
    return Fortran::semantics::SymbolSourcePositionCompare()(*a, *b);
  });
  return symbols;
}

} // namespace quern::frontend
