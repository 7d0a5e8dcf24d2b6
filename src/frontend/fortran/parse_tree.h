// Flang's parse tree, and short ways to take it apart.
#pragma once

#include "frontend/fortran/flang_fwd.h"

#include <flang/Parser/parse-tree.h>
#include <flang/Parser/tools.h>

#include <string_view>

namespace quern::frontend {

template <typename Node> using Boxed = Fortran::common::Indirection<Node>;

inline std::string_view view(parser::CharBlock text) { return {text.begin(), text.size()}; }

/// The alternative that a union node holds in a box, or null.
template <typename Node, typename Union> const Node *unbox(const Union &node) {
  const auto *box = std::get_if<Boxed<Node>>(&node.u);
  return box != nullptr ? &box->value() : nullptr;
}

/// The expression under wrappers such as Scalar<Integer<...>>, or null for an absent one.
template <typename Node> const parser::Expr *exprIn(const Node &node) {
  return parser::Unwrap<parser::Expr>(node);
}

inline std::string nameOrEmpty(const std::optional<parser::Name> &name) {
  return name ? name->ToString() : std::string();
}

} // namespace quern::frontend
