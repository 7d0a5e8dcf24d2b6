#include "emit/c/lines.h"

#include "ir/line_marker.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::emit::c {
namespace {

using llvm::StringRef;

constexpr std::size_t Width = 100;
constexpr std::size_t LeastRoom = 40;

/// A late blank that leaves at most `room` characters before it, or failing that the first.
std::size_t breakPoint(StringRef line, std::size_t room) {
  std::size_t best = StringRef::npos;
  std::size_t afterComma = StringRef::npos;
  bool quoted = false;
  for (std::size_t i = 0; i < line.size() && (i <= room || best == StringRef::npos); ++i) {
    if (line[i] == '\\')
      ++i;
    else if (line[i] == '"')
      quoted = !quoted;
    else if (line[i] == ' ' && !quoted && !line.substr(i).starts_with(" */"))
      best = i;
    if (best == i && i > room / 2 && line[i - 1] == ',')
      afterComma = i;
  }
  return std::min(best, afterComma);
}

} // namespace

std::string stringLiteral(StringRef value) {
  std::string text = "\"";
  for (const unsigned char c : value) {
    // Two question marks could start a trigraph.
    if (c == '"' || c == '\\' || (c == '?' && text.back() == '?'))
      text += {'\\', static_cast<char>(c)};
    else if (c == '\n')
      text += "\\n";
    else if (llvm::isPrint(static_cast<char>(c)))
      text += static_cast<char>(c);
    else
      text += {'\\', llvm::hexdigit(c >> 6), llvm::hexdigit((c >> 3) & 7), llvm::hexdigit(c & 7)};
  }
  return text + "\"";
}

void Lines::put(StringRef line) {
  text_ += line.empty() ? "\n" : margin_ + line.str() + "\n";
  ++location_.line;
}

void Lines::add(StringRef line) {
  const std::size_t room = Width - std::min(margin_.size() + 4, Width - LeastRoom);
  std::string indent;
  for (std::size_t at = 0; line.size() > room && (at = breakPoint(line, room)) != StringRef::npos;
       indent = "    ") {
    put(indent + line.take_front(at).str());
    line = line.drop_front(at + 1);
  }
  put(indent + line.str());
}

void Lines::comment(StringRef text) {
  add("/* " + llvm::join(llvm::split(text, "*/"), "* /") + " */");
}

void Lines::pragma(StringRef text) {
  // In preprocessed text it must start its line.
  text_ += "#pragma " + text.str() + "\n";
  ++location_.line;
}

void Lines::open(StringRef line) {
  add(line.empty() ? "{" : line.str() + " {");
  margin_ += "  ";
}

void Lines::close(StringRef next) {
  margin_.resize(margin_.size() - 2);
  if (next.empty())
    put("}");
  else
    open("} " + next.str());
}

void Lines::locate(const ir::Location &location) {
  if (location.line == 0 || location.file == nullptr ||
      (location.file == location_.file && location.line == location_.line))
    return;
  text_ += ir::LineMarker{location.line, *location.file}.text();
  location_ = location;
}

} // namespace quern::emit::c
