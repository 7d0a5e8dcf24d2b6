#include "emit/fortran/lines.h"

#include "ir/line_marker.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace quern::emit {
namespace {

constexpr std::size_t IndentStep = 2;
constexpr std::size_t ContinuationIndent = 4;

/// How good a place the gap before a character is for ending a line.
enum class Gap : std::uint8_t { InsideToken, AfterPunctuation, AfterComma, BeforeOperator };

bool isOperatorAt(llvm::StringRef text, std::size_t position) {
  const llvm::StringRef rest = text.substr(position);
  return rest.starts_with("+ ") || rest.starts_with("- ") || rest.starts_with(".and. ") ||
         rest.starts_with(".or. ");
}

std::vector<Gap> classifyGaps(llvm::StringRef text) {
  std::vector<Gap> gaps(text.size(), Gap::InsideToken);
  char quote = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const char before = text[i - 1];
    if (before == quote)
      quote = 0;
    else if (quote == 0 && (before == '\'' || before == '"'))
      quote = before;
    if (quote != 0)
      continue;
    if (before == ' ')
      gaps[i] = isOperatorAt(text, i) ? Gap::BeforeOperator : Gap::AfterComma;
    else if ((before == '(' || before == '*' || before == '/') &&
             (llvm::isAlnum(text[i]) || text[i] == '('))
      gaps[i] = Gap::AfterPunctuation;
  }
  return gaps;
}

/// The end of a line that starts at `begin` and may reach `limit`: the last of the best gaps in its
/// second half, or else the last gap of all, or else `limit`.
std::size_t chooseBreak(const std::vector<Gap> &gaps, std::size_t begin, std::size_t limit) {
  std::size_t best = limit;
  for (std::size_t i = limit; i > begin; --i) {
    if (2 * i < begin + limit && gaps[best] != Gap::InsideToken)
      break;
    if (gaps[i] > gaps[best])
      best = i;
  }
  return best;
}

} // namespace

void LineWriter::statement(llvm::StringRef text, llvm::StringRef label) {
  const std::vector<Gap> gaps = classifyGaps(text);
  std::string start = label.empty() ? "" : label.str() + " ";
  start.resize(std::max(start.size(), indentation()), ' ');
  for (std::size_t begin = 0;;) {
    const std::size_t room = std::max(layout.width, start.size() + 2) - start.size();
    out += start;
    if (text.size() - begin <= room) {
      out += text.substr(begin);
      endLine();
      return;
    }
    const std::size_t end = chooseBreak(gaps, begin, begin + room - (layout.fixedForm ? 0 : 1));
    const bool insideToken = gaps[end] == Gap::InsideToken;
    const llvm::StringRef piece = text.slice(begin, end);
    start.assign(indentation() + ContinuationIndent, ' ');
    if (layout.fixedForm) {
      out += insideToken ? piece : piece.rtrim();
      if (insideToken)
        start.resize(FixedMargin);
      start[FixedMargin - 1] = '&';
    } else {
      out += piece;
      out += '&';
      if (insideToken)
        start += '&';
    }
    endLine();
    begin = end;
  }
}

void LineWriter::comment(llvm::StringRef text) { fill("!", text, ""); }

void LineWriter::directive(llvm::StringRef text) { fill("!$omp", text, " &"); }

void LineWriter::fill(llvm::StringRef sentinel, llvm::StringRef text, llvm::StringRef continued) {
  const std::string start = std::string(indentation(), ' ') + sentinel.str();
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words);
  std::string line = start;
  for (const llvm::StringRef word : words) {
    if (line != start && line.size() + 1 + word.size() + continued.size() > layout.width) {
      out += std::exchange(line, start) + continued.str();
      endLine();
    }
    line += ' ';
    line += word;
  }
  if (line != start) {
    out += line;
    endLine();
  }
}

void LineWriter::locate(const ir::Location &location) {
  if (location.file == nullptr || location.line <= 0 ||
      (next.file != nullptr && *next.file == *location.file && next.line == location.line))
    return;
  out += ir::LineMarker{location.line, *location.file}.text();
  next = location;
}

std::size_t LineWriter::indentation() const {
  const std::size_t wanted = std::min(layout.margin + (depth * IndentStep), layout.width * 2 / 5);
  return std::max(wanted, layout.fixedForm ? FixedMargin : 0);
}

void LineWriter::endLine() {
  out += '\n';
  ++next.line;
}

} // namespace quern::emit
