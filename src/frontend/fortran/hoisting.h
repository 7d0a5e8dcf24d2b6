// Takes the reductions out of a statement that a prelude could not print from the IR.
//
//   call show(it, sum(a)/n)        q_result = 0
//                                  do i: q_result = q_result + a(i)      a loop with a site
//                                  call show(it, (q_result)/n)
//
// Once the loop has run in parallel, the prelude runs a copy of the user's text.
#pragma once

#include "frontend/fortran/expressions.h"

namespace quern::frontend {

class Hoisting {
public:
  /// Gives the cooked text of an expression.
  using TextOf = llvm::function_ref<std::string_view(const parser::Expr &)>;

  /// Emits the reductions in `syntax`, which then translates to code that uses their results.
  Hoisting(const Syntax &syntax, TextOf textOf, Expressions &expressions);

  [[nodiscard]] bool isEmpty() const { return results_.empty(); }
  /// Gives sites to the loops in `code`, which the constructor emitted, and returns true, if the
  /// statements that `whole` covers can be copied.
  bool addSites(llvm::MutableArrayRef<ir::Stmt> code, const Mentions &whole,
                const ir::LoopSite &site) const;

private:
  Expressions &expressions_;
  /// By the start of their cooked text, with its length.
  std::map<const char *, std::pair<std::size_t, ir::ExprPtr>> results_;
};

} // namespace quern::frontend
