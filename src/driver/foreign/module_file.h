// A module file of gfortran's, in format 15: nested lists of words and strings.
// It describes every entity that the module exports or depends on, whichever module declared it.
#pragma once

#include "driver/support/system.h"

#include <map>

namespace quern::driver::foreign {

/// A word, a string or a list. Any access that does not fit what is there is a Failure.
struct Node {
  std::string text;
  std::vector<Node> items;

  const Node &operator[](std::size_t position) const;
  std::size_t size() const { return items.size(); }
  bool empty() const { return items.empty(); }
  int number() const;
  /// Whether the list holds this word.
  bool has(std::string_view word) const;
};

struct ModuleFile;

struct Symbol {
  const ModuleFile *file = nullptr;
  /// In lower case.
  std::string name;
  /// The module that declared it.
  std::string home;
  /// The name that BIND(C) gave it.
  std::string label;
  /// (flavor intent procedure-kind interface-source save directives extension flags...)
  Node attributes;
  /// Each is (id name type shape ... attributes access initial-value [binding]).
  Node components;
  /// (class kind-or-id interface ... (length) [DEFERRED_CL])
  Node type;
  /// (rank corank class lower upper lower upper ...), or empty.
  Node shape;
  Node dummies;
  /// Of a named constant.
  Node value;
  /// Of a derived type: (finalizers named-bindings user-operators intrinsic-operators).
  Node bindings;
  int nextInCommon = 0;
  int result = 0;

  const std::string &flavor() const { return attributes[0].text; }
  bool is(std::string_view flag) const { return attributes.has(flag); }
};

struct Generic {
  /// As it follows INTERFACE.
  std::string name;
  std::vector<int> specifics;
};

struct ModuleFile {
  /// Takes the compressed bytes.
  explicit ModuleFile(const std::string &bytes);
  ModuleFile(const ModuleFile &) = delete;
  ModuleFile &operator=(const ModuleFile &) = delete;

  const Symbol &symbol(int id) const;
  const Symbol &symbol(const Node &id) const { return symbol(id.number()); }

  std::map<int, Symbol> symbols;
  /// The names that USE gives. A derived type's starts with a capital.
  std::map<std::string, int> exports;
  std::vector<Generic> generics;
  /// Each is (name first-member flags is-bind-c label).
  Node commons;
  /// The variables that an EQUIVALENCE names.
  std::vector<int> equivalenced;
};

/// The generic name, such as `operator(==)`, for gfortran's word for an intrinsic operator.
std::string operatorNamed(const std::string &word);

} // namespace quern::driver::foreign
