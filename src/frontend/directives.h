// The lines of a source that speak to a compiler: the user's hints, and OpenMP's directives.
#pragma once

#include "ir/source.h"

#include <llvm/ADT/StringRef.h>

#include <set>

namespace quern::frontend {

struct Directive {
  ir::Location location;
  /// What follows `!$quern` or `#pragma omp`, say, with no comment.
  std::string text;
  /// The next line of code.
  ir::Location next;
  /// All of its first line, in the source's text.
  llvm::StringRef line;
};

/// `family` is "quern" or "omp". Lines that continue a directive are left out.
std::vector<Directive> findDirectives(const ir::Source &source, llvm::StringRef family,
                                      std::set<std::string> &fileNames);

/// The text with its OpenMP directives turned to comments, and its `!$` lines to plain code. It has
/// the same lines.
std::string withoutOpenMp(const ir::Source &source);

} // namespace quern::frontend
