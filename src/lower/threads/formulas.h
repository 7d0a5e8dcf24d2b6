// Writes symbolic values as IR expressions, in 8-byte integers.
#pragma once

#include "analysis/loops/cost.h"

#include <functional>

namespace quern::lower {

class Formulas {
public:
  /// Gives the expression for an atom that is not arithmetic on other atoms.
  using Leaf = std::function<ir::ExprPtr(analysis::AtomId)>;

  Formulas(const analysis::Values &values, Leaf leaf) : values_(values), leaf_(std::move(leaf)) {}

  ir::ExprPtr integer(const analysis::Poly &value);
  ir::ExprPtr logical(const analysis::Poly &value);
  /// A real number of operations.
  ir::ExprPtr work(const analysis::Cost &cost);
  /// The element of `variable` that a Load reads.
  ir::ExprPtr element(const analysis::Atom &load, const ir::Variable *variable);

private:
  ir::ExprPtr atom(analysis::AtomId id);
  ir::ExprPtr build(analysis::AtomId id);
  ir::ExprPtr comparison(const analysis::Poly &difference, ir::BinaryOp op);

  const analysis::Values &values_;
  Leaf leaf_;
  std::map<analysis::AtomId, ir::ExprPtr> built_;
};

/// Whether a Load reads an element of its variable, and not just some of its bytes.
inline bool isElement(const analysis::Atom &load) {
  return load.variable->type == load.type &&
         load.variable->storage->kind != ir::StorageKind::Pointee;
}

} // namespace quern::lower
