// Lines of C text: indentation, comments, literals and line markers.
#pragma once

#include "ir/source.h"

#include <llvm/ADT/StringRef.h>

namespace quern::emit::c {

std::string stringLiteral(llvm::StringRef value);

class Lines {
public:
  explicit Lines(std::string margin = {}) : margin_(std::move(margin)) {}

  /// A long line is broken at blanks outside string literals.
  void add(llvm::StringRef line);
  void comment(llvm::StringRef text);
  void pragma(llvm::StringRef text);
  /// Adds the line and a brace, and indents what follows.
  void open(llvm::StringRef line);
  /// Closes a brace, and with a `next` such as "else", opens another.
  void close(llvm::StringRef next = {});
  /// Has the debugger show this place for the next line.
  void locate(const ir::Location &location);

  [[nodiscard]] const std::string &text() const { return text_; }

private:
  void put(llvm::StringRef line);

  std::string margin_;
  std::string text_;
  /// Of the next line.
  ir::Location location_;
};

} // namespace quern::emit::c
