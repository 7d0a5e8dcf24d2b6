// Inserts lines between the statements of a source file, and keeps the rest as it was.
#pragma once

#include "emit/fortran/lines.h"
#include "ir/line_marker.h"

namespace quern::emit {

/// Copies the text from front to back, so insertions must come in that order. A line that holds
/// statements on both sides of one is split, and its second part keeps its columns.
class Splicer {
public:
  explicit Splicer(const ir::Source &source);

  /// For lines that go next to the statement at `offset`.
  [[nodiscard]] Layout layoutAt(std::size_t offset) const;

  /// `offset` is the first character of a statement, after its label. The label moves to a CONTINUE
  /// before `lines`.
  void insertBefore(std::size_t offset, llvm::StringRef lines);
  /// `offset` is just past the last character of a statement.
  void insertAfter(std::size_t offset, llvm::StringRef lines);

  std::string finish() &&;

private:
  [[nodiscard]] std::size_t lineStart(std::size_t offset) const;
  [[nodiscard]] std::size_t lineEnd(std::size_t offset) const;
  /// The columns that its line has filled before `offset`.
  [[nodiscard]] std::size_t column(std::size_t offset) const;
  [[nodiscard]] bool mayBeContinuation(std::size_t start) const;
  /// Blanks out the directives above the line at `start` that must stand next to its loop, and
  /// returns them.
  std::string takeLoopDirectives(std::size_t start);

  void copyUpTo(std::size_t offset);
  void closeStatement();
  /// Adds `lines`, and prepares for the text at the cursor.
  void insert(llvm::StringRef lines);

  const ir::Source &source;
  llvm::StringRef text;
  std::string out;
  /// The next character to copy, and where in the user's files it is.
  std::size_t cursor = 0;
  ir::LineMarker place;
};

} // namespace quern::emit
