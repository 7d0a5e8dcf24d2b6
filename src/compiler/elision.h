// Makes an OpenMP program sequential, so that ranks can run its loops.
#pragma once

#include "analysis/hints.h"
#include "compiler/compiler.h"
#include "plan/elision.h"
#include "plan/plan.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace quern::compiler {

/// Returns whether it could read every source.
using Read = llvm::function_ref<bool(const Input &, ir::Program &)>;

struct Elided {
  /// The positions of the sources whose text has changed.
  std::set<std::size_t> sources;
  plan::Elision study;

  /// Adds what the directives said of the loops.
  void addHints(const ir::Program &program, analysis::Hints &hints) const;
  /// Whether the plan distributes some loop that threads would have shared, or one in or around it.
  [[nodiscard]] bool pays(const plan::Plan &plan) const;
};

/// Takes the directives out of all sources or, with a warning, out of none.
Elided elideOpenMp(Input &input, Read read, std::vector<std::string> &warnings);

} // namespace quern::compiler
