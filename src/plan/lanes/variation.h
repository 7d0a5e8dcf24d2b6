// How the values of a form differ from one lane to the next.
//
//   do j = 1, m               j has the stride 1, and k the stride n. Each is kept for lane 0
//   alone.
//     k = n*(j - 1)           i is uniform: its stride is 0.
//     do i = 1, n             t has no stride, so each lane needs its own.
//       t = a(k + i)          The branch diverges.
//       if (t < 0) ...
#pragma once

#include "plan/lanes/form.h"

namespace quern::plan {

/// What a value gains from one lane to the next. It is absent if it is not the same for all.
using Stride = std::optional<Poly>;

class Variation {
public:
  /// It refers to the statements of the form's body.
  explicit Variation(Form &form);

  Stride stride(const ir::ExprPtr &expr);
  /// That of a Ref's address in bytes, as if all lanes had one copy of its variable.
  Stride addressStride(const ir::Ref &ref);
  bool isUniform(const ir::ExprPtr &expr) { return stride(expr) == Poly(0); }
  /// Whether each lane needs its own copy of a scalar.
  [[nodiscard]] bool varies(const ir::Variable *scalar) const {
    return strides_.contains(scalar) && !strides_.at(scalar);
  }
  /// Whether lanes may take different ways through it.
  [[nodiscard]] bool diverges(const ir::Stmt &stmt) const { return divergent_.contains(&stmt); }
  /// The scalars that a statement sets, and whose values neither enter it nor leave it.
  [[nodiscard]] std::set<const ir::Variable *> scalarsWithin(const ir::Stmt &stmt) const;
  /// Adds a scalar that varies to the form.
  const ir::Variable *addScalar(const std::string &name, ir::Type type);

private:
  void visit(const ir::Stmt &stmt);
  void diverge(const ir::Stmt &stmt);
  void define(const ir::Variable *scalar, Stride stride);
  bool isSteady(const ir::ExprPtr &expr, int depth);

  Form &form_;
  std::map<const ir::Variable *, Stride> strides_;
  std::set<const ir::Stmt *> divergent_;
  /// For each scalar, the statements that read it or set it, and those that set it.
  std::map<const ir::Variable *, int> uses_;
  std::multimap<const ir::Variable *, const ir::Stmt *> definitions_;
  bool changed_ = true;
};

} // namespace quern::plan
