// Statements whose form tells more than their reads and writes do.
//
//   s = s + a(i) - b(i)                          an update: Sum
//   if (a(i) > top) then; top = a(i); at = i     an update: Compare, with `at` as a companion
//   if (a(i) < 0) then; print *, i; stop         a report
#pragma once

#include "ir/program.h"

#include <llvm/ADT/ArrayRef.h>

namespace quern::analysis {

enum class UpdateOp : std::uint8_t {
  Sum,
  Product,
  Min,
  Max,
  And,
  Or,
  BitAnd,
  BitOr,
  BitXor,
  /// `if (value OP target) target = value`
  Compare,
};

/// A statement that folds values into its target, and uses the target for nothing else.
struct Update {
  UpdateOp op = UpdateOp::Sum;
  /// For Compare, the OP above.
  ir::BinaryOp comparison = ir::BinaryOp::Equal;
  /// The test is written as the negation of its opposite, so a NaN on either side passes it.
  bool passesNaN = false;
  ir::ExprPtr target;
  /// The one place at which the statement reads the target.
  const ir::Expr *read = nullptr;
  /// For Compare, the assignment to the target, and those to scalars that go with it.
  const ir::Stmt *assignment = nullptr;
  const ir::Stmt *branch = nullptr;
  std::vector<const ir::Stmt *> companions;
};

std::optional<Update> asUpdate(const ir::Stmt &stmt);

/// Whether a branch is sure to stop the program, itself or through calls.
bool isReport(const ir::Block &branch);

/// The statements from a label in `block`, up to where they stop, if they are such a report.
llvm::ArrayRef<ir::Stmt> reportAt(ir::LabelId label, const ir::Block &block);

/// Whether some integer or pointer is computed from its own earlier value, in `body` or, as an
/// argument or a global, in a procedure that it calls.
bool hasRecurrence(llvm::ArrayRef<ir::Stmt> body);

} // namespace quern::analysis
