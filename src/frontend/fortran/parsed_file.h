// Runs Flang's parser and semantic analysis on one file, and owns what they make.
#pragma once

#include "frontend/fortran/flang_fwd.h"
#include "frontend/fortran/source_text.h"

namespace quern::frontend {

/// A private folder for Flang's input and module files, which goes when this does.
class Workspace {
public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;

  /// Empty if the folder could not be made.
  [[nodiscard]] const std::string &path() const { return path_; }
  /// Whether a file that has been analysed defines the module, or Flang itself does.
  [[nodiscard]] bool hasModule(const std::string &name) const;

private:
  std::string path_;
};

/// Views into the parse tree point into Flang's "cooked" text, which is in lower case and has no
/// comments or continuations.
class ParsedFile {
public:
  ParsedFile(const SourceText &text, const Workspace &workspace);
  ~ParsedFile();

  /// Each step returns its first error, or nothing.
  [[nodiscard]] std::string parse();
  /// Resolves names and types in the tree, and makes its modules available to other files.
  [[nodiscard]] std::string analyse();

  [[nodiscard]] const SourceText &text() const { return text_; }
  [[nodiscard]] const parser::Program &tree() const;
  [[nodiscard]] const Scope &scopeOf(std::string_view cooked) const;
  /// Where cooked text starts in Source::text, unless Flang made it up.
  [[nodiscard]] std::optional<std::size_t> offsetOf(std::string_view cooked) const;
  /// The line on which the cooked text starts.
  [[nodiscard]] ir::Location locate(std::string_view cooked) const;
  /// Whether the character literals in the cooked text are certain to be what gfortran reads.
  [[nodiscard]] bool hasPlainLiterals(std::string_view cooked) const;

private:
  struct Flang;

  const SourceText &text_;
  const Workspace &workspace_;
  std::unique_ptr<Flang> flang_;
};

} // namespace quern::frontend
