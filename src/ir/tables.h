// A second way to reach the components of an array of structures that own memory.
//
// `t(k)%u` is a Variable whose Origin has the operand k, so a prelude can name it only while k
// keeps its value. Its table form holds for any k:
//
//   t(k)%n         n(1, k)                       one array with the stride of the structures
//   ubound(t(k)%u) table(7, k)                   the words of the descriptors of all the t(k)%u
//   t(k)%u(i)      i - table(6, k) elements past the address table(0, k): a Ref with a base
//
// The memory that one descriptor leads to is a row.
#pragma once

#include "ir/program.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace quern::ir {

/// What the descriptors in a table describe.
struct Table {
  std::int64_t rank = 0;
  std::int64_t elementBytes = 0;
  /// Otherwise they are allocatable, and no two rows overlap.
  bool isPointer = false;
};

/// `words` has an Origin that names whole structures. Its first subscript is 0 at the descriptor.
void markTable(Variable &words, const Table &table);
std::optional<Table> tableOf(const Variable &variable);

/// `first` is the table form of the variable's first element. It is kept after the subscripts in
/// Origin::operands.
void setTableForm(Variable &variable, const ExprPtr &first);
/// Null if it has none.
ExprPtr tableFormOf(const Variable &variable);
/// The operands that its text names.
llvm::ArrayRef<ExprPtr> subscriptsOf(const Origin &origin);

/// The table form of a Ref, whose operands stay as they are. Null if it has none.
ExprPtr inTables(const Ref &ref);
/// The expression with each Ref that has a table form replaced by it.
ExprPtr withTables(const ExprPtr &expr);
/// As forEachOwnExpr, and with `readsTables`, after that replacement.
void forEachOwnExpr(const Stmt &stmt, bool readsTables,
                    llvm::function_ref<void(const ExprPtr &)> visit);

} // namespace quern::ir
