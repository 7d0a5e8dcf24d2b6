#include "frontend/fortran/source_text.h"

#include "ir/line_marker.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace quern::frontend {
namespace {

constexpr std::size_t ContinuationColumn = 6;

/// Whether gfortran takes a comment for code under OpenMP, given what follows its `!$`.
bool isConditionalCode(llvm::StringRef rest, bool fixedForm, bool isContinued) {
  if (rest.trim().empty())
    return false;
  if (!fixedForm)
    return isContinued || llvm::isSpace(rest.front()) || rest.front() == '&';
  const llvm::StringRef label = rest.take_front(3).split('\t').first;
  if (label.find_first_not_of(" 0123456789") != llvm::StringRef::npos)
    return false;
  return label.size() < 3 || label.trim().empty() || rest.substr(3).find_first_of(" \t0") == 0;
}

/// How many bytes of a fixed-form line lie within the margin. A tab in the label field leads to
/// column 7, or to column 6 if a continuation digit follows it.
std::size_t bytesWithinMargin(llvm::StringRef line, std::size_t columns) {
  const std::size_t tab = line.take_front(ContinuationColumn).find('\t');
  if (tab == llvm::StringRef::npos)
    return columns;
  const bool continues = tab + 1 < line.size() && line[tab + 1] >= '1' && line[tab + 1] <= '9';
  return tab + 1 + columns - ContinuationColumn + (continues ? 1 : 0);
}

} // namespace

std::optional<llvm::StringRef> commentOf(llvm::StringRef line, bool fixedForm) {
  if (fixedForm && !line.empty() && llvm::StringRef("cC*").contains(line.front()))
    return line.drop_front();
  const std::size_t start = line.find_first_not_of(" \t\f");
  if (start == llvm::StringRef::npos || line[start] != '!')
    return std::nullopt;
  if (fixedForm && start + 1 == ContinuationColumn && !line.take_front(start).contains('\t'))
    return std::nullopt;
  return line.drop_front(start + 1);
}

SourceText::SourceText(const ir::Source &source, std::set<std::string> &fileNames)
    : source_(source), code_(source.text) {
  std::replace(code_.begin(), code_.end(), '\r', ' ');
  ir::Location next{&*fileNames.insert(source.path).first, 1};
  lines_[0] = next;
  for (std::size_t offset = 0; offset < code_.size();) {
    const std::size_t end = std::min(code_.find('\n', offset), code_.size());
    const std::string line = code_.substr(offset, end - offset);
    lines_[offset] = next;
    if (const auto marker = ir::parseMarker(line))
      next = {&*fileNames.insert(marker->file).first, marker->line};
    else
      ++next.line;
    scanLine(offset, line);
    offset = end + 1;
  }
}

void SourceText::scanLine(std::size_t offset, std::string_view line) {
  if (line.empty())
    return;
  auto comment = commentOf(line, source_.fixedForm);
  if (comment && source_.openmp &&
      keepForOpenMp(offset, line.size() - comment->size() - 1, *comment))
    comment.reset();
  // A file whose debug lines are code never gets here.
  const bool isDebugLine = source_.fixedForm && llvm::toLower(line.front()) == 'd';

  if (comment || isDebugLine || line.front() == '#') {
    blank(offset, line.size());
  } else if (source_.fixedForm && source_.fixedColumns > 0) {
    const std::size_t kept = bytesWithinMargin(line, source_.fixedColumns);
    if (kept < line.size())
      blank(offset + kept, line.size() - kept);
  }
  if (line.front() == '\f')
    blank(offset, 1);
}

bool SourceText::keepForOpenMp(std::size_t offset, std::size_t column, std::string_view comment) {
  llvm::StringRef rest = comment;
  if (!rest.consume_front("$") || (source_.fixedForm && column != 0))
    return false;
  if (rest.starts_with_insensitive("omp")) {
    // Flang does not tie it to the loop that it governs.
    if (obstacle_.empty() && rest.contains_insensitive("metadirective"))
      obstacle_ = describe(offset, "a metadirective is not analysed");
    return true;
  }
  const bool isContinued = llvm::StringRef(code_).take_front(offset).rtrim().ends_with("&");
  if (!isConditionalCode(rest, source_.fixedForm, isContinued))
    return false;
  blank(offset + column, 2);
  conditionalLines_.insert(offset);
  return true;
}

bool SourceText::isConditional(std::size_t offset) const {
  return conditionalLines_.count(std::prev(lines_.upper_bound(offset))->first) != 0;
}

void SourceText::blank(std::size_t offset, std::size_t count) {
  code_.replace(offset, count, count, ' ');
}

ir::Location SourceText::locate(std::size_t offset) const {
  return std::prev(lines_.upper_bound(offset))->second;
}

std::string SourceText::describe(std::size_t offset, std::string_view message) const {
  const ir::Location location = locate(offset);
  return *location.file + ":" + std::to_string(location.line) + ": " + std::string(message);
}

bool SourceText::padsAlike(std::size_t first, std::size_t last) const {
  if (!source_.fixedForm || code_.find('\n', first) >= last)
    return true;
  const std::size_t lineStart = std::prev(lines_.upper_bound(first))->first;
  return source_.fixedColumns > 0 && !llvm::StringRef(code_).slice(lineStart, last).contains('\t');
}

} // namespace quern::frontend
