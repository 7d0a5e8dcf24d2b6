#include "frontend/directives.h"

#include "frontend/fortran/source_text.h"
#include "ir/line_marker.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::frontend {
namespace {

using llvm::StringRef;

/// What follows the family's name, if the line is one of its directives.
std::optional<StringRef> directiveIn(StringRef line, StringRef family, const ir::Source &source) {
  if (source.language == ir::Language::C) {
    line = line.ltrim();
    if (!line.consume_front("#pragma"))
      return std::nullopt;
    const auto [word, rest] = llvm::getToken(line);
    return word == family ? std::optional(rest) : std::nullopt;
  }
  std::optional<StringRef> rest = commentOf(line, source.fixedForm);
  if (!rest || !rest->consume_front("$") || !rest->consume_front_insensitive(family))
    return std::nullopt;
  return rest;
}

bool isCode(StringRef line, const ir::Source &source) {
  return !line.trim().empty() && !line.ltrim().starts_with("#") &&
         (source.language == ir::Language::C || !commentOf(line, source.fixedForm));
}

} // namespace

std::vector<Directive> findDirectives(const ir::Source &source, StringRef family,
                                      std::set<std::string> &fileNames) {
  std::vector<Directive> found;
  if (!StringRef(source.text).contains_insensitive(family))
    return found;
  const bool isC = source.language == ir::Language::C;
  ir::Location here{&*fileNames.insert(source.path).first, 1};
  std::size_t placed = 0;
  bool isContinued = false;
  for (const StringRef whole : ir::linesOf(source.text)) {
    StringRef line = whole;
    if (const auto marker = ir::parseMarker(line)) {
      here = {&*fileNames.insert(marker->file).first, marker->line};
      continue;
    }
    if (source.fixedForm && source.fixedColumns > 0)
      line = line.take_front(source.fixedColumns);
    if (const auto rest = directiveIn(line, family, source)) {
      const StringRef text = (isC ? *rest : rest->split('!').first).trim();
      const bool continues = source.fixedForm && family == "omp"
                                 ? !StringRef(" \t0").contains(rest->take_front())
                                 : isContinued;
      if (!continues)
        found.push_back({here, text.str(), {}, whole});
      isContinued = !isC && text.ends_with("&");
    } else if (isCode(line, source)) {
      for (; placed < found.size(); ++placed)
        found[placed].next = here;
    }
    ++here.line;
  }
  return found;
}

std::string withoutOpenMp(const ir::Source &source) {
  std::string text = source.text;
  std::set<std::string> unused;
  const bool isC = source.language == ir::Language::C;
  const std::optional<SourceText> scanned =
      isC ? std::nullopt : std::optional<SourceText>(std::in_place, source, unused);
  for (const StringRef line : ir::linesOf(source.text)) {
    const std::size_t start = line.data() - source.text.data();
    if (directiveIn(line, "omp", source))
      text[start + (isC ? line.find("omp") : line.find('$'))] = isC ? '_' : ' ';
    else if (scanned && scanned->isConditional(start))
      text.replace(start + line.find('$') - 1, 2, "  ");
  }
  return text;
}

} // namespace quern::frontend
