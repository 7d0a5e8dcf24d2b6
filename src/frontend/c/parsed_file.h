// Clang's tree for one preprocessed file.
#pragma once

#include "ir/source.h"

#include <memory>

namespace clang {
class ASTContext;
class ASTUnit;
} // namespace clang

namespace quern::frontend::c {

/// Something that Clang refuses, although the host compiler accepts it.
struct ParseError {
  /// In Source::text.
  std::size_t offset = 0;
  bool isInSystemHeader = false;
  /// With the file and line.
  std::string message;
};

class ParsedFile {
public:
  explicit ParsedFile(const ir::Source &source);
  ~ParsedFile();

  /// Why there is no tree to rely on. Empty if there is one.
  [[nodiscard]] const std::string &failure() const { return failure_; }
  [[nodiscard]] const std::vector<ParseError> &errors() const { return errors_; }
  [[nodiscard]] clang::ASTContext &context() const;

private:
  class Listener;

  std::string failure_;
  std::vector<ParseError> errors_;
  std::unique_ptr<Listener> listener_;
  std::unique_ptr<clang::ASTUnit> unit_;
};

} // namespace quern::frontend::c
