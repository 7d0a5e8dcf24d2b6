#include "ir/line_marker.h"

#include <utility>

namespace quern::ir {

using llvm::StringRef;

namespace {

/// Clang writes a byte that is not printable ASCII in octal.
char consumeCharacter(StringRef &text) {
  if (text.size() > 1 && text.consume_front("\\")) {
    if (unsigned code = 0; text.size() >= 3 && !text.take_front(3).getAsInteger(8, code)) {
      text = text.drop_front(3);
      return static_cast<char>(code);
    }
    if (text.consume_front("n"))
      return '\n';
  }
  return std::exchange(text, text.drop_front()).front();
}

} // namespace

std::string LineMarker::text() const {
  std::string result = "# " + std::to_string(line) + " \"";
  for (char c : file)
    result += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return result + (isSystem ? "\" 3\n" : "\"\n");
}

std::optional<LineMarker> parseMarker(StringRef line) {
  LineMarker marker;
  if (!line.consume_front("#"))
    return std::nullopt;
  line = line.ltrim();
  line.consume_front("line");
  line = line.ltrim();
  const bool hasNumber = !line.consumeInteger(10, marker.line);
  line = line.ltrim();
  if (!line.consume_front("\""))
    return std::nullopt;
  while (!line.empty() && line.front() != '"')
    marker.file += consumeCharacter(line);
  // Flang writes the number last.
  if (!hasNumber)
    return line.substr(1).trim().getAsInteger(10, marker.line) ? std::nullopt
                                                               : std::optional(marker);
  marker.isSystem = line.contains('3');
  return marker;
}

std::vector<StringRef> linesOf(StringRef text) {
  std::vector<StringRef> lines;
  while (!text.empty()) {
    auto [line, rest] = text.split('\n');
    lines.push_back(line);
    text = rest;
  }
  return lines;
}

void forEachLine(StringRef text, const std::string &file,
                 llvm::function_ref<void(const LineMarker &, StringRef)> visit) {
  LineMarker place{1, file};
  for (const StringRef line : linesOf(text)) {
    if (auto marker = parseMarker(line)) {
      place = std::move(*marker);
    } else {
      visit(place, line);
      ++place.line;
    }
  }
}

} // namespace quern::ir
