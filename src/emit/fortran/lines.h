// Lays statements out as lines, in either source form.
#pragma once

#include "ir/source.h"

#include <llvm/ADT/StringRef.h>

namespace quern::emit {

/// Fixed form keeps these columns for the label and the continuation mark.
inline constexpr std::size_t FixedMargin = 6;

struct Layout {
  bool fixedForm = false;
  /// In fixed form this is the compiler's own limit, if it has one: a string is continued there.
  std::size_t width = 100;
  /// The blanks before a statement that is not nested.
  std::size_t margin = 0;
};

class LineWriter {
public:
  explicit LineWriter(Layout layout = {}) : layout(layout) {}

  /// Continues the statement on further lines if it is too long.
  void statement(llvm::StringRef text, llvm::StringRef label = {});
  void comment(llvm::StringRef text);
  /// An OpenMP directive in free form.
  void directive(llvm::StringRef text);
  void blankLine() { endLine(); }
  /// Makes the next line count as `location`, unless that is empty.
  void locate(const ir::Location &location);

  void indent() { ++depth; }
  void outdent() { --depth; }

  [[nodiscard]] const std::string &text() const { return out; }

private:
  [[nodiscard]] std::size_t indentation() const;
  void fill(llvm::StringRef sentinel, llvm::StringRef text, llvm::StringRef continued);
  void endLine();

  Layout layout;
  std::size_t depth = 0;
  std::string out;
  /// What the compiler will take the next line to be. No file means that it is not known.
  ir::Location next;
};

} // namespace quern::emit
