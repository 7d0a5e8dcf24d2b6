#include "frontend/fortran/conformance.h"

#include "frontend/fortran/linear.h"
#include "ir/hosts.h"

#include <llvm/ADT/STLExtras.h>

namespace quern::frontend {

ir::ExprPtr haveOneShape(llvm::ArrayRef<ir::ExprPtr> a, llvm::ArrayRef<ir::ExprPtr> b) {
  ir::ExprPtr all;
  for (const auto &[one, other] : llvm::zip(a, b))
    if (distance(one, other) != 0)
      all = joined(ir::BinaryOp::And, all, predicate(ir::BinaryOp::Equal, one, other));
  return all;
}

void checkConformance(llvm::ArrayRef<ir::ExprPtr> a, llvm::ArrayRef<ir::ExprPtr> b,
                      Expressions &expressions) {
  if (!ir::hasDialect(expressions.source(), ir::ChecksBounds))
    return;
  Code &code = expressions.code();
  if (const ir::ExprPtr agree = haveOneShape(a, b))
    code.emit(ir::If{agree, {}, {{code.location, ir::OpaqueStmt{"arrays of different shapes"}}}});
}

} // namespace quern::frontend
