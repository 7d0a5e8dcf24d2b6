// What the parts of a restructured nest share while they are being written.
#pragma once

#include "lower/threads/chunk.h"

namespace quern::lower {

class NestWriter {
public:
  using Path = std::vector<analysis::LoopId>;

  explicit NestWriter(Chunk &chunk);

  /// A function of the coordinates of the loops on `path`, of the tile, and of what the nest leaves
  /// unchanged.
  ir::ExprPtr integer(const analysis::Poly &value, const Path &path, Scope &scope);
  ir::ExprPtr logical(const analysis::Poly &value, const Path &path, Scope &scope);
  /// From now on, a variable of the chunk's holds the atom's value.
  void define(analysis::AtomId atom, const ir::Variable &variable);

  /// Copies of the user's code, with its cell in the place of each of `webs` that has one.
  ir::ExprPtr copy(const ir::ExprPtr &expr, const std::set<analysis::WebId> &webs, Scope &scope);
  void copy(const analysis::Node &node, Scope &scope, ir::Block &into);
  /// An expression of the chunk's adopted variables, in the names of `scope`.
  static ir::ExprPtr adapt(const ir::ExprPtr &expr, Scope &scope);

  /// Assigns the value to a new local, and returns that.
  ir::ExprPtr keep(const std::string &name, const ir::ExprPtr &value, ir::Block &into) const;

  Chunk &chunk;
  const plan::Tiling &tiling;
  analysis::Values &values;
  Copier copier;
  /// The array elements that stand for scalars.
  std::map<analysis::WebId, ir::ExprPtr> cells;
  /// What takes the place of some Refs.
  std::map<analysis::Mention, std::function<ir::ExprPtr(Scope &)>> replacements;

private:
  Formulas formulas(const Path &path, Scope &scope);
  ir::ExprPtr withCells(const ir::ExprPtr &expr, const std::set<analysis::WebId> &webs,
                        Scope &scope);

  std::map<analysis::AtomId, ir::ExprPtr> atoms_;
  ir::LabelId lastLabel_ = 0;
};

inline ir::ExprPtr operator+(const ir::ExprPtr &a, const ir::ExprPtr &b) {
  return ir::binary(ir::BinaryOp::Add, a, b);
}
inline ir::ExprPtr operator-(const ir::ExprPtr &a, const ir::ExprPtr &b) {
  return ir::binary(ir::BinaryOp::Subtract, a, b);
}
inline ir::ExprPtr operator*(const ir::ExprPtr &a, const ir::ExprPtr &b) {
  return ir::binary(ir::BinaryOp::Multiply, a, b);
}

/// A signed type in which the host compiler can see that an index counts without wrapping.
inline ir::Type countingType(const ir::Variable &index) {
  return {ir::TypeKind::Integer,
          index.type.kind == ir::TypeKind::Integer && index.type.bytes <= 4 ? 4 : 8};
}

/// A shape whose dimensions count from 0. An extent of 0 leaves the last open.
std::vector<ir::Dimension> fromZero(std::initializer_list<std::int64_t> extents);

} // namespace quern::lower
