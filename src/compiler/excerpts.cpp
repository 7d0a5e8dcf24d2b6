#include "compiler/excerpts.h"

#include "ir/line_marker.h"

namespace quern::compiler {

using llvm::StringRef;

std::string addedLines(const Translation &translation, const ir::Source &source) {
  std::multiset<std::tuple<std::string, int, StringRef>> original;
  ir::forEachLine(source.text, source.path, [&](const ir::LineMarker &place, StringRef line) {
    original.emplace(place.file, place.line, line.trim());
  });
  std::string text;
  bool isApart = false;
  const auto add = [&](const ir::LineMarker &place, StringRef line) {
    if (original.extract({place.file, place.line, line.trim()}) || line.trim().empty())
      isApart = !text.empty();
    else
      text.append(std::exchange(isApart, false) ? "\n" : "").append(line).append("\n");
  };
  ir::forEachLine(translation.rewritten, source.path, add);
  original.clear();
  for (const Addition &file : translation.added) {
    isApart = !text.empty();
    ir::forEachLine(file.text, source.path, add);
  }
  return text;
}

} // namespace quern::compiler
