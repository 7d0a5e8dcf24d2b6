#include "emit/c/outline.h"

#include "ir/line_marker.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::emit::c {
namespace {

using llvm::StringRef;

bool isIdentifier(StringRef token) {
  return !token.empty() && isIdentifierCharacter(token.front()) && !llvm::isDigit(token.front());
}

std::size_t tokenLength(StringRef text) {
  const char first = text.front();
  if (isIdentifierCharacter(first))
    return text.take_while(isIdentifierCharacter).size();
  if (first != '"' && first != '\'')
    return 1;
  std::size_t end = 1;
  while (end < text.size() && text[end] != first && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

/// Splits the text into tokens, and notes what any of them reveals.
std::vector<StringRef> scan(StringRef text, Outline &outline) {
  std::vector<StringRef> tokens;
  bool isUsers = true;
  while (!(text = text.ltrim()).empty()) {
    if (text.starts_with("/*")) {
      text = text.drop_front(2).split("*/").second;
    } else if (text.starts_with("#") || text.starts_with("//")) {
      const auto [line, rest] = text.split('\n');
      if (const auto marker = ir::parseMarker(line))
        isUsers = !marker->isSystem;
      text = rest;
    } else {
      const StringRef token = text.take_front(tokenLength(text));
      if (isIdentifier(token))
        outline.identifiers.insert(token);
      outline.hasLongLong |=
          isUsers && token == "long" && !tokens.empty() && tokens.back() == "long";
      tokens.push_back(token);
      text = text.drop_front(token.size());
    }
  }
  return tokens;
}

/// Collects the names that stand outside all braces, initializers and parameter lists.
class Declarations {
public:
  Declarations(llvm::ArrayRef<StringRef> tokens, Outline &outline)
      : tokens_(tokens), outline_(outline) {
    while (next_ < tokens_.size())
      step();
  }

private:
  [[nodiscard]] StringRef peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : "";
  }

  /// Skips one token, or all that it brackets.
  void skip() {
    int depth = 0;
    do {
      const char c = tokens_[next_++].front();
      depth += c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
    } while (depth > 0 && next_ < tokens_.size());
  }

  /// Whether `name ( a, b )` is followed by the declarations of an old-style definition.
  [[nodiscard]] bool startsOldDefinition() const {
    std::size_t ahead = 1;
    while (isIdentifier(peek(ahead + 1)) && (peek(ahead) == (ahead == 1 ? "(" : ",")))
      ahead += 2;
    const StringRef after = peek(ahead + 1);
    return ahead > 1 && peek(ahead) == ")" && isIdentifier(after) && !isDecoration(after);
  }

  static bool isDecoration(StringRef word) {
    return llvm::is_contained({"attribute", "asm", "typeof", "Alignas", "Atomic"}, word.trim('_'));
  }

  void skipUpTo(std::initializer_list<StringRef> ends) {
    while (next_ < tokens_.size() && !llvm::is_contained(ends, peek()))
      skip();
  }

  void skipDecorations() {
    while (isDecoration(peek()) && peek(1) == "(") {
      skip();
      skip();
    }
  }

  void step() {
    const StringRef token = peek();
    if (isDecoration(token) && peek(1) == "(") {
      skipDecorations();
    } else if (token == "struct" || token == "union" || token == "enum") {
      skip();
      skipDecorations();
      if (isIdentifier(peek()))
        skip();
      if (peek() == "{")
        skip();
    } else if (token == "=") {
      skipUpTo({",", ";"});
    } else if (token == "(" && (peek(1) == "*" || (peek(2) == ")" && peek(3) == "("))) {
      ++next_;
    } else if (isIdentifier(token) && startsOldDefinition()) {
      outline_.declared.try_emplace(token, linkage_);
      skipUpTo({"{"});
    } else {
      if (token == ";" || token == "{")
        linkage_ = Linkage::External;
      else if (token == "static" || token == "typedef")
        linkage_ = token == "static" ? Linkage::Internal : Linkage::Typedef;
      else if (isIdentifier(token))
        outline_.declared.try_emplace(token, linkage_);
      skip();
    }
  }

  llvm::ArrayRef<StringRef> tokens_;
  Outline &outline_;
  std::size_t next_ = 0;
  Linkage linkage_ = Linkage::External;
};

} // namespace

bool isIdentifierCharacter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '$' || c == '\\' || !llvm::isASCII(c);
}

Outline outlineOf(StringRef text) {
  Outline outline;
  const Declarations declarations(scan(text, outline), outline);
  return outline;
}

} // namespace quern::emit::c
