// The lines of a preprocessed text, and the markers that say where they came from.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <vector>

namespace quern::ir {

/// `# 12 "file"`, which gives the place of the next line.
struct LineMarker {
  int line = 1;
  std::string file;
  bool isSystem = false;

  /// The preprocessor also names its own definitions and the working folder.
  bool namesNoFile() const {
    return file == "<built-in>" || file == "<command-line>" ||
           llvm::StringRef(file).ends_with("//");
  }

  std::string text() const;
};

std::optional<LineMarker> parseMarker(llvm::StringRef line);

std::vector<llvm::StringRef> linesOf(llvm::StringRef text);

/// Visits each line but the markers, with its place. The text starts in `file`.
void forEachLine(llvm::StringRef text, const std::string &file,
                 llvm::function_ref<void(const LineMarker &, llvm::StringRef)> visit);

} // namespace quern::ir
