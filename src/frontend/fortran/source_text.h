// The text that Flang is given for a source, and the way back from it to the user's lines.
#pragma once

#include "ir/program.h"

#include <llvm/ADT/StringRef.h>

#include <map>
#include <string_view>

namespace quern::frontend {

/// What follows the comment character, if the whole line is a comment.
std::optional<llvm::StringRef> commentOf(llvm::StringRef line, bool fixedForm);

class SourceText {
public:
  SourceText(const ir::Source &source, std::set<std::string> &fileNames);

  [[nodiscard]] const ir::Source &source() const { return source_; }
  /// Source::text with blanks for all that gfortran ignores: line markers, comment lines and
  /// columns past the margin. An offset means the same in both.
  [[nodiscard]] const std::string &code() const { return code_; }
  /// Why Flang would not read the text as gfortran does. Empty if it would.
  [[nodiscard]] const std::string &obstacle() const { return obstacle_; }
  [[nodiscard]] ir::Location locate(std::size_t offset) const;
  /// "file:line: message"
  [[nodiscard]] std::string describe(std::size_t offset, std::string_view message) const;
  /// Whether both compilers find the same characters in a literal between these offsets. They pad
  /// a continued line differently if it has a tab or no margin.
  [[nodiscard]] bool padsAlike(std::size_t first, std::size_t last) const;
  /// Whether the line starts with OpenMP's `!$`, which `code` has blanks for.
  [[nodiscard]] bool isConditional(std::size_t offset) const;

private:
  void scanLine(std::size_t offset, std::string_view line);
  /// Returns whether the comment that starts in `column` is a directive or conditional code.
  bool keepForOpenMp(std::size_t offset, std::size_t column, std::string_view comment);
  void blank(std::size_t offset, std::size_t count);

  const ir::Source &source_;
  std::string code_;
  std::string obstacle_;
  /// By the offset at which each line starts.
  std::map<std::size_t, ir::Location> lines_;
  std::set<std::size_t> conditionalLines_;
};

} // namespace quern::frontend
