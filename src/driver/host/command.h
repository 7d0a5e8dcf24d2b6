// A command line of GCC's, taken apart.
#pragma once

#include "driver/host/host.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

namespace quern::driver {

enum class Stage : std::uint8_t {
  Other, ///< Makes neither object nor program, as with `-E`, `-S` or `--version`.
  Compile,
  Link,
};

struct InputFile {
  std::string path;
  /// As `-x` names it. Empty for a file that goes to the linker.
  std::string language;
  /// The position in Command::arguments.
  std::size_t position = 0;
  /// Among FILES, those that it alone has. They come before the command's.
  Words flags;

  bool isSource() const { return !language.empty(); }
  bool isFortran() const { return language.starts_with("f77") || language.starts_with("f95"); }
  bool isC() const { return language == "c" || language == "cpp-output"; }
  /// Names the file on a command line, before any linker input.
  Words words() const { return {"-x", language, path}; }
};

struct Command {
  Host host;
  /// The host's path, and the arguments exactly as given.
  Words original;
  Stage stage = Stage::Other;
  /// Flags and inputs in order, with response files expanded, and without `-c`, `-o` and `-x`.
  /// A value is joined to its flag wherever GCC allows that.
  Words arguments;
  /// The flags among them.
  Words flags;
  std::vector<InputFile> inputs;
  /// The value of `-o`, if any.
  std::string output;

  /// Whether Quern takes a snapshot of this input.
  bool reads(const InputFile &input) const {
    return (host.family == Family::Gnu && (input.isFortran() || input.isC())) ||
           (host.family == Family::Clang && input.isC()) ||
           (host.family == Family::Flang && input.isFortran());
  }
};

Command parseCommand(const Host &host, const Words &words);

/// The flags that pass the test, each with its value if that is a separate word.
Words selectFlags(const Words &flags, llvm::function_ref<bool(llvm::StringRef)> keep);

/// What follows the prefix, in each flag that has it.
Words flagValues(const Words &flags, llvm::StringRef prefix);

/// Whether the word is one of the patterns. One that ends in `*` stands for any longer word too.
bool matches(llvm::StringRef word, std::initializer_list<llvm::StringRef> patterns);

bool hasFlag(const Words &flags, std::initializer_list<llvm::StringRef> patterns);

} // namespace quern::driver
