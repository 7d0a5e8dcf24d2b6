// Prints, in a prelude, the variables that the user's code has no plain name for.
//
// The marks in an Origin's texts are listed in frontend/fortran/objects.h. An array is passed as
// its first element, so that the host compiler never makes a packed copy of it.
#pragma once

#include "emit/fortran/lines.h"
#include "emit/fortran/scope.h"

#include <llvm/ADT/SetVector.h>

namespace quern::emit {

class Origins {
public:
  /// No imported variable gets a name in `taken`.
  Origins(const ir::Procedure *host, const llvm::StringSet<> &taken, Scope &scope)
      : host(host), taken(taken), scope(scope) {}

  /// Notes a use, and returns what to print.
  std::string reference(const ir::Ref &ref);
  /// What must be true, in this order, before all the variables used so far can be named.
  std::vector<std::string> preconditions();
  void printImports(LineWriter &out) const;

private:
  std::string expand(llvm::StringRef text, const ir::Ref &ref);
  std::string root(const ir::Variable &variable, llvm::StringRef name);

  const ir::Procedure *host;
  const llvm::StringSet<> &taken;
  Scope &scope;
  /// Each comes after those that its text names.
  llvm::SetVector<const ir::Variable *> used;
  /// The local names, by module and name in the module.
  std::map<std::pair<std::string, std::string>, std::string> imports;
};

} // namespace quern::emit
