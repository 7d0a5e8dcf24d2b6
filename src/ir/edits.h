// The changes that lowering asks for in one source file.
#pragma once

#include "ir/program.h"

namespace quern::ir {

/// Code that runs just before a loop of the user's, in the scope of the user's procedure. A Return
/// in it skips the loop. It holds no labels.
struct Prelude {
  const Procedure *host = nullptr;
  /// A Loop that has a site.
  const Stmt *loop = nullptr;
  /// Scalars that the code declares for itself.
  std::vector<const Variable *> locals;
  Block body;
  /// The text that it skips declares variables for what follows. Each statement of its site's
  /// `after` then assigns one of those to a variable that holds the value until past that text.
  bool skipsDeclarations = false;
};

/// Added procedures that run only on a processor with these extensions, as GCC names them.
struct Wide {
  std::vector<std::string> extensions;
  std::vector<const Procedure *> procedures;
};

struct Edits {
  /// At most one for each loop.
  std::vector<Prelude> preludes;
  /// New external procedures, for a file of their own. Each is reentrant. Its variables are Dummy,
  /// Automatic, Constant or Common, or Static with an initial value. Those in one Common block do
  /// not overlap, and need not fill it. Their names may clash with anything.
  std::vector<const Procedure *> added;
  /// They are among `added`.
  Wide wide;
  /// Its static C functions whose addresses the code that is added to other files takes.
  std::vector<const Procedure *> exported;
};

} // namespace quern::ir
