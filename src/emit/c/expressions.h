// Expressions. The C type of a printed expression is its IR type, after integer promotion, and its
// tree is the IR's, so that the host compiler fuses and rounds as it does in the original.
#pragma once

#include "emit/c/scope.h"

namespace quern::emit::c {

/// From loosest to tightest.
enum class Precedence : std::uint8_t {
  Conditional,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Relation,
  Shift,
  Sum,
  Product,
  Prefix,
  Postfix,
};

struct Code {
  std::string text;
  Precedence precedence = Precedence::Postfix;

  /// In parentheses, if it binds less tightly than this.
  [[nodiscard]] std::string at(Precedence least) const {
    return precedence < least ? "(" + text + ")" : text;
  }
};

Code cast(const std::string &type, const Code &operand);

bool isInteger(ir::Type type);

Code printExpr(const ir::ExprPtr &expr, Scope &scope);

/// For a place where C converts to `type` by itself, as in an assignment.
std::string printAs(const ir::ExprPtr &expr, ir::Type type, Scope &scope);

} // namespace quern::emit::c
