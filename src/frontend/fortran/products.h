// MATMUL as loops.
//
//   c = matmul(a, b)          do j;  do i: c(i, j) = 0
//                                    do k;  do i: c(i, j) = c(i, j) + a(i, k)*b(k, j)
//
// gfortran's library adds the terms in another order, so this counts as regrouping a sum. Only for
// small matrices does gfortran write such loops itself.
#pragma once

#include "frontend/fortran/expressions.h"

namespace quern::frontend {

class Product {
public:
  /// Gives the element of the result at some positions.
  using Target = llvm::function_ref<ir::ExprPtr(Elements::Positions)>;

  /// Evaluates the operands that are expressions. Throws Unmodelled.
  Product(const Syntax &call, Expressions &expressions);

  [[nodiscard]] const std::vector<ir::ExprPtr> &extents() const { return extents_; }
  /// Whether it is so small that each element can be worked out where it is needed.
  [[nodiscard]] bool isSmall() const { return isSmall_; }
  /// The terms of one element.
  [[nodiscard]] Elements termsAt(Elements::Positions positions) const;
  /// Emits one nest. The target must not overlap an operand.
  void emit(Target target) const;

private:
  Elements operand(const Syntax *syntax);
  void emitColumn(
      Target target,
      llvm::function_ref<void(llvm::function_ref<void(Elements::Positions)>)> forEachElement) const;

  void emitDotProduct(Target target, Elements::Positions at) const;

  Expressions &expressions_;
  ir::Type type_;
  Elements left_;
  Elements right_;
  std::vector<ir::ExprPtr> extents_;
  bool isSmall_ = false;
  /// The terms of one element lie together in memory.
  bool hasAdjacentTerms_ = false;
};

bool callsIntrinsic(const Syntax &syntax, std::string_view name);
/// A value of any type, from a small integer.
ir::ExprPtr constantOf(std::int64_t value, ir::Type type);
/// A term of DOT_PRODUCT or MATMUL.
ir::ExprPtr termOf(const ir::ExprPtr &a, const ir::ExprPtr &b, ir::Type type);

} // namespace quern::frontend
