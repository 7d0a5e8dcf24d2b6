#include "compiler/sections.h"

#include "frontend/directives.h"
#include "ir/line_marker.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace quern::compiler {
namespace {

using frontend::Directive;
using llvm::StringRef;

/// A longer number would not fit a line in fixed form.
constexpr std::size_t MostSections = 99;

struct Sections {
  const Directive *start;
  std::vector<const Directive *> dividers;
  /// C has none.
  const Directive *end = nullptr;
};

std::vector<Sections> findSections(const std::vector<Directive> &directives) {
  std::vector<Sections> found;
  for (const Directive &directive : directives) {
    std::string letters = StringRef(directive.text).lower();
    std::erase_if(letters, llvm::isSpace);
    StringRef name = letters;
    const bool isEnd = name.consume_front("end");
    name.consume_front("parallel");
    // A construct whose name is split over lines is not found, and its parts belong to no other.
    const bool isOpen = !found.empty() && found.back().end == nullptr;
    if (name.starts_with("sections") && !isEnd)
      found.push_back({&directive});
    else if (name.starts_with("sections") && isOpen)
      found.back().end = &directive;
    else if (name == "section" && isOpen)
      found.back().dividers.push_back(&directive);
  }
  return found;
}

/// The first section need not have a directive.
bool hasCodeBetween(const Directive &start, const Directive &divider, bool isC) {
  if (!isC)
    return start.next.line != divider.next.line;
  const StringRef between(start.line.end(), divider.line.begin() - start.line.end());
  return llvm::any_of(ir::linesOf(between), [](StringRef line) {
    return !line.trim(" \t\r\n{").empty() && !ir::parseMarker(line);
  });
}

} // namespace

std::string
withSectionsAsLoops(const ir::Source &source,
                    const std::map<std::pair<std::string, int>, std::set<std::string>> &places) {
  const bool isC = source.language == ir::Language::C;
  std::set<std::string> fileNames;
  const std::vector<Directive> directives = frontend::findDirectives(source, "omp", fileNames);
  std::string text;
  const char *copied = source.text.data();
  const auto replace = [&](const Directive &directive, const std::string &code) {
    text.append(copied, directive.line.begin()).append(source.fixedForm ? 6 : 0, ' ').append(code);
    copied = directive.line.rtrim("\r\n").end();
  };
  for (auto &[start, dividers, end] : findSections(directives)) {
    if (!dividers.empty() && !hasCodeBetween(*start, *dividers.front(), isC))
      dividers.erase(dividers.begin());
    const std::size_t count = dividers.size() + 1;
    const auto place = places.find({*start->location.file, start->location.line});
    if (place == places.end() || count == 1 || count > MostSections || (!isC && end == nullptr))
      continue;
    if (!place->second.empty()) {
      text.append(copied, start->line.begin());
      copied = start->line.begin();
      for (const std::string &name : place->second)
        text += "      if (storage_size(" + name + ") < 0) continue\n";
      text += StringRef(ir::LineMarker{start->location.line, *start->location.file}.text())
                  .rtrim()
                  .str() +
              "\n";
    }
    replace(*start, llvm::formatv(
                        isC ? "for (int quern_s = 1; quern_s <= {0}; quern_s++) if (quern_s == 1)"
                            : "block; integer quern_s; do quern_s = 1, {0}; if (quern_s == 1) then",
                        count));
    // In C, an `else` that follows the construct must not find an `if` of these open.
    for (const auto [before, divider] : llvm::enumerate(dividers))
      replace(*divider, llvm::formatv(!isC                 ? "else if (quern_s == {0}) then"
                                      : before + 2 < count ? "} else if (quern_s == {0}) {{"
                                                           : "} else if (quern_s != {0}); else {{",
                                      before + 2));
    if (!isC)
      replace(*end, "end if; end do; end block");
  }
  return text.append(copied, source.text.data() + source.text.size());
}

} // namespace quern::compiler
