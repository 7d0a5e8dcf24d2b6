#include "ir/line_marker.h"

namespace quern::ir {

using llvm::StringRef;

std::string LineMarker::text() const {
  std::string result = "# " + std::to_string(line) + " \"";
  for (char c : file)
    result += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return result + "\"\n";
}

std::optional<LineMarker> parseMarker(StringRef line) {
  LineMarker marker;
  if (!line.consume_front("#"))
    return std::nullopt;
  line = line.ltrim();
  if (line.consumeInteger(10, marker.line))
    return std::nullopt;
  line = line.ltrim();
  if (!line.consume_front("\""))
    return std::nullopt;
  for (; !line.empty() && line.front() != '"'; line = line.substr(1)) {
    line.consume_front("\\");
    marker.file += line.take_front();
  }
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

} // namespace quern::ir
