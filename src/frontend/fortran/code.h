// The block that the statements of a procedure are being added to.
#pragma once

#include "ir/program.h"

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

} // namespace quern::frontend
