// The block that the statements of a procedure are being added to, and conditions for them.
#pragma once

#include "ir/build.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace quern::frontend {

struct Code {
  /// Null in a declaration, where an expression cannot have statements before it.
  ir::Block *out = nullptr;
  ir::Location location;
  /// Where the current statement starts in Source::text.
  std::size_t offset = 0;

  template <typename Node> void emit(Node node) { out->push_back({location, std::move(node)}); }

  /// The statements that `fill` emits.
  ir::Block nested(llvm::function_ref<void()> fill) {
    ir::Block block;
    const llvm::SaveAndRestore into(out, &block);
    const llvm::SaveAndRestore at(location);
    fill();
    return block;
  }
};

inline ir::ExprPtr predicate(ir::BinaryOp op, const ir::ExprPtr &left, const ir::ExprPtr &right) {
  return ir::make(ir::Logical, ir::Binary{op, left, right});
}

/// Either may be null.
inline ir::ExprPtr joined(ir::BinaryOp op, const ir::ExprPtr &left, const ir::ExprPtr &right) {
  if (!left || !right)
    return left ? left : right;
  return predicate(op, left, right);
}

} // namespace quern::frontend
