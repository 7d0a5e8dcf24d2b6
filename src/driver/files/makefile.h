// Printing the Makefile of a translated program.
#pragma once

#include "driver/support/system.h"

namespace quern::driver {

/// The first line of every Makefile that Quern writes.
inline constexpr std::string_view makefileHeader = "# Written by `quern translate`.";

struct Makefile {
  struct Variable {
    std::string name;
    Words value;
  };

  struct Object {
    std::string name;
    std::string source;
    /// The start of the recipe, in make's syntax.
    std::string compiler;
    /// The objects whose modules it uses, and the files that it includes.
    Words prerequisites;
  };

  std::vector<Variable> variables;
  std::vector<Object> objects;
  /// The folder of the runtime's source, if the program needs it.
  std::string runtime;
  bool usesMpi = false;
  /// The start of the recipe for a program.
  std::string linker;
  /// A program, or an archive if the name ends in `.a`.
  std::string product;

  std::string text() const;
};

/// The words as a recipe has to spell them.
std::string recipeWords(const Words &words);

} // namespace quern::driver
