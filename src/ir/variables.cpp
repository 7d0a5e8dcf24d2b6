#include "ir/variables.h"

#include "ir/tables.h"
#include "ir/walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace quern::ir {

void listVariables(Procedure &procedure) {
  llvm::SetVector<const Variable *> variables;
  const auto addNamed = [&](const ExprPtr &expr) {
    if (const auto *named = expr->as<Ref>())
      variables.insert(named->variable);
  };
  const auto addAllNamed = [&](const ExprPtr &expr) {
    if (expr)
      forEachExpr(expr, addNamed);
  };
  variables.insert_range(procedure.dummies);
  if (procedure.result != nullptr)
    variables.insert(procedure.result);
  forEachStmt(procedure.body, [&](const Stmt &stmt) {
    if (const auto *loop = stmt.as<Loop>())
      variables.insert(loop->index);
    forEachOwnExpr(stmt, addNamed);
  });
  for (std::size_t done = 0; done < variables.size();) {
    const Variable &variable = *variables[done++];
    for (const Dimension &dimension : variable.shape) {
      addAllNamed(dimension.lower);
      addAllNamed(dimension.upper);
    }
    llvm::for_each(variable.initial, addAllNamed);
    addAllNamed(tableFormOf(variable));
  }
  procedure.variables.assign(variables.begin(), variables.end());
}

std::vector<const Variable *> assignedScalars(const Block &code) {
  llvm::SetVector<const Variable *> scalars;
  forEachStmt(code, [&](const Stmt &stmt) {
    const auto *assign = stmt.as<Assign>();
    const Ref *target = assign != nullptr ? assign->target->as<Ref>() : nullptr;
    if (target != nullptr && !target->base && !target->variable->isArray())
      scalars.insert(target->variable);
  });
  return {scalars.begin(), scalars.end()};
}

} // namespace quern::ir
