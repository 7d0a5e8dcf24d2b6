// The FILES of `explain`, `translate` and `check`, checked by the host compiler.
#pragma once

#include "compiler/compiler.h"
#include "driver/sources/source_text.h"

namespace quern::driver {

struct SourceFile {
  InputFile input;
  /// Empty for a source in another language than Fortran or C.
  SourceText text;
  /// The files that make the modules that it uses.
  std::set<std::size_t> providers;
  /// The position in compiler::Input::sources, if Quern reads the file.
  std::optional<std::size_t> source;
  bool definesMain = false;
};

struct FileSet {
  std::vector<SourceFile> files;
  /// Positions in `files`, in an order in which they compile.
  std::vector<std::size_t> order;
  compiler::Input input;
  /// The module files that are used, and that none of the files makes.
  std::set<std::string> outsideModules;
  /// Some source, object or archive holds the main program.
  bool hasMain = false;
  /// See settleTarget.
  bool needsRanks = false;
};

/// Takes Quern's options out of the words. The others are a command for gcc or gfortran, in which
/// a compile_commands.json stands for its sources.
Command parseFiles(const Words &words, plan::Options &options);

/// The PROGRAM, if that is what the command names.
std::optional<std::string> linkedProgramOf(const Command &command);

/// Compiles the sources in a private folder, with the launcher in front, and returns the objects.
Words compileFiles(const Command &command, const Words &launcher);

/// Throws a Rejection if the host compiler refuses a file. Writes only to scratch folders.
FileSet loadFiles(const Command &command, const plan::Options &options);

/// The user's flags that apply to a source in this language.
Words flagsFor(const InputFile &input, const Words &flags);

} // namespace quern::driver
