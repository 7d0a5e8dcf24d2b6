#include "emit/fortran/splicer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace quern::emit {
namespace {

using llvm::StringRef;

/// Users who limit free-form lines seldom go below this.
constexpr std::size_t FreeWidth = 80;
constexpr StringRef Continue = "continue";

/// Whether the line is a compiler directive that must stand right before its loop.
bool isLoopDirective(StringRef line) {
  const std::string lower = line.ltrim().lower();
  StringRef rest = lower;
  if (rest.empty() || !StringRef("!c*").contains(rest.front()))
    return false;
  rest = rest.drop_front();
  if (!rest.consume_front("gcc$") && !rest.consume_front("dir$"))
    return false;
  rest = rest.ltrim();
  rest.consume_front("no");
  return rest.starts_with("unroll") || rest.starts_with("ivdep") || rest.starts_with("vector");
}

} // namespace

Splicer::Splicer(const ir::Source &source)
    : source(source), text(source.text), place{1, source.path} {
  if (!ir::parseMarker(text.take_front(lineEnd(0))))
    out = place.text();
}

Layout Splicer::layoutAt(std::size_t offset) const {
  Layout layout{source.fixedForm, FreeWidth, column(offset)};
  if (source.fixedForm && source.fixedColumns > 0)
    layout.width = source.fixedColumns;
  return layout;
}

void Splicer::insertBefore(std::size_t offset, StringRef lines) {
  const std::size_t start = lineStart(offset);
  const std::string directives = takeLoopDirectives(start);
  if (start >= cursor && text.slice(start, offset).trim().empty() && !mayBeContinuation(start)) {
    copyUpTo(start);
  } else if (start < cursor && text.slice(cursor, offset).trim().empty()) {
    // The line was just split here.
    out.erase(out.rfind('\n') + 1);
    cursor = offset;
  } else {
    copyUpTo(offset);
    closeStatement();
  }
  insert(lines.str() + directives);
}

void Splicer::insertAfter(std::size_t offset, StringRef lines) {
  offset = std::max(offset, cursor);
  const std::size_t end = lineEnd(offset);
  const std::size_t next = std::min(text.find_first_not_of(" \t\r;", offset), end);
  const bool pastLimit = source.fixedForm && source.fixedColumns > 0 &&
                         column(next) >= static_cast<std::size_t>(source.fixedColumns);
  if (next == end || text[next] == '!' || pastLimit) {
    copyUpTo(std::min(end + 1, text.size()));
    if (out.back() != '\n')
      out += '\n';
    insert(lines);
    return;
  }
  copyUpTo(offset);
  out += '\n';
  // A line may not start with the semicolon, nor hold only the ampersand that continues it.
  if (text[next] != '&')
    cursor = next;
  insert(lines);
  if (text[next] == '&')
    out += Continue;
}

std::string Splicer::finish() && {
  out += text.substr(cursor);
  return std::move(out);
}

std::size_t Splicer::lineStart(std::size_t offset) const {
  return text.take_front(offset).rfind('\n') + 1;
}

std::size_t Splicer::lineEnd(std::size_t offset) const {
  return std::min(text.find('\n', offset), text.size());
}

std::size_t Splicer::column(std::size_t offset) const {
  const StringRef before = text.slice(lineStart(offset), offset);
  const std::size_t tab = before.take_front(FixedMargin).find('\t');
  if (!source.fixedForm || tab == StringRef::npos)
    return before.size();
  // A tab in the margin ends it, and a digit after that tab is a continuation mark.
  const StringRef rest = before.drop_front(tab + 1);
  const bool marked = !rest.empty() && rest.front() >= '1' && rest.front() <= '9';
  return FixedMargin + rest.size() - (marked ? 1 : 0);
}

/// In free form a label may stand on an earlier line than its statement.
bool Splicer::mayBeContinuation(std::size_t start) const {
  while (!source.fixedForm && start > 0) {
    const std::size_t previous = lineStart(start - 1);
    const StringRef code = text.slice(previous, start).split('!').first.trim();
    if (!code.empty() && code.front() != '#')
      return code.back() == '&';
    start = previous;
  }
  return false;
}

std::string Splicer::takeLoopDirectives(std::size_t start) {
  const auto isRemark = [&](StringRef line) {
    return line.trim().empty() || StringRef("!#").contains(line.ltrim().front()) ||
           (source.fixedForm && StringRef("cC*").contains(line.front()));
  };
  std::size_t first = start;
  while (first > cursor && lineStart(first - 1) >= cursor &&
         isRemark(text.slice(lineStart(first - 1), first)))
    first = lineStart(first - 1);
  std::string directives;
  for (; first < start; first = lineEnd(first) + 1) {
    if (!isLoopDirective(text.slice(first, lineEnd(first))))
      continue;
    directives += text.slice(first, lineEnd(first) + 1);
    copyUpTo(first);
    cursor = lineEnd(first);
  }
  return directives;
}

void Splicer::copyUpTo(std::size_t offset) {
  out += text.slice(cursor, offset);
  for (std::size_t end = text.find('\n', cursor); end < offset; end = text.find('\n', end + 1))
    if (auto marker = ir::parseMarker(text.slice(lineStart(end), end)))
      place = std::move(*marker);
    else
      ++place.line;
  cursor = offset;
}

/// Makes a statement of what precedes the cursor on its line: a label, a semicolon or nothing.
void Splicer::closeStatement() {
  if (column(cursor) + Continue.size() > layoutAt(cursor).width)
    out += source.fixedForm ? "\n     &" : "&\n&";
  out += Continue;
  out += '\n';
}

void Splicer::insert(StringRef lines) {
  out += lines;
  out += place.text();
  if (cursor < text.size())
    out.append(column(cursor), ' ');
}

} // namespace quern::emit
