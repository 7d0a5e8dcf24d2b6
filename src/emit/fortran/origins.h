// Prints, in a prelude, the variables that the user's code has no plain name for.
//
// The marks in an Origin's texts are listed in frontend/fortran/objects.h. An array is passed as
// its first element, so that the host compiler never makes a packed copy of it.
#pragma once

#include "emit/fortran/lines.h"
#include "emit/fortran/scope.h"

namespace quern::emit {

class Origins {
public:
  /// No imported variable gets a name in `taken`.
  Origins(const ir::Procedure *host, const llvm::StringSet<> &taken, Scope &scope)
      : host(host), taken(taken), scope(scope) {}

  /// Notes a use, and returns what to print.
  std::string reference(const ir::Ref &ref);
  /// Adds what must be true, in this order, before `expr` is evaluated, unless it is there already.
  void addPreconditions(const ir::ExprPtr &expr, std::vector<std::string> &conditions);
  /// Prints a precondition, which leaves `construct` if it fails. Returns whether that has opened a
  /// SELECT TYPE.
  static bool printTest(const std::string &condition, const std::string &construct,
                        LineWriter &out);
  void printImports(LineWriter &out) const;

private:
  std::string expand(llvm::StringRef text, const ir::Ref &ref);
  std::string root(const ir::Variable &variable, llvm::StringRef name);
  std::string downcast(llvm::StringRef cast, const ir::Ref &ref, bool isTest);
  std::string import(const std::string &module, const std::string &name);

  const ir::Procedure *host;
  const llvm::StringSet<> &taken;
  Scope &scope;
  /// The local names, by module and name in the module.
  std::map<std::pair<std::string, std::string>, std::string> imports;
  /// The associate names, by object and type.
  std::map<std::pair<std::string, std::string>, std::string> aliases;
};

} // namespace quern::emit
