#include "driver/foreign/module_file.h"

#include "driver/host/host.h"
#include "driver/support/process.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace quern::driver::foreign {
namespace {

using llvm::StringRef;

/// In the order of the file's first section.
constexpr std::array<std::pair<StringRef, StringRef>, 26> operators{
    {{"UPLUS", "+"},    {"UMINUS", "-"},    {"PLUS", "+"},     {"MINUS", "-"},    {"TIMES", "*"},
     {"DIVIDE", "/"},   {"POWER", "**"},    {"CONCAT", "//"},  {"AND", ".and."},  {"OR", ".or."},
     {"EQV", ".eqv."},  {"NEQV", ".neqv."}, {"EQ_SIGN", "=="}, {"NE_SIGN", "/="}, {"GT_SIGN", ">"},
     {"GE_SIGN", ">="}, {"LT_SIGN", "<"},   {"LE_SIGN", "<="}, {"EQ", "=="},      {"NE", "/="},
     {"GT", ">"},       {"GE", ">="},       {"LT", "<"},       {"LE", "<="},      {"NOT", ".not."},
     {"ASSIGN", "="}}};

[[noreturn]] void malformed() { throw Failure("it is not in a format that Quern knows"); }

std::string decompress(const std::string &bytes) {
  fs::path file = scratchFolder() / "module.gz";
  writeFile(file, bytes);
  Outcome outcome = capture({findProgram("gzip"), "-dc", file});
  if (outcome.status != 0)
    malformed();
  return outcome.out;
}

std::string consumeString(StringRef &text) {
  std::string value;
  while (text.consume_front("'")) {
    auto [part, rest] = text.split('\'');
    value += part;
    text = rest;
    if (text.starts_with("'"))
      value += '\'';
  }
  return value;
}

Node parse(StringRef text) {
  constexpr std::size_t deepest = 1000;
  std::vector<Node> open(1);
  while (!(text = text.ltrim()).empty() && open.size() < deepest) {
    Node node;
    if (text.consume_front("(")) {
      open.emplace_back();
      continue;
    }
    if (text.consume_front(")")) {
      if (open.size() == 1)
        malformed();
      node = std::move(open.back());
      open.pop_back();
    } else if (text.starts_with("'")) {
      node.text = consumeString(text);
    } else {
      node.text = text.take_until([](char c) { return llvm::isSpace(c) || c == '(' || c == ')'; });
      text = text.drop_front(node.text.size());
    }
    open.back().items.push_back(std::move(node));
  }
  if (open.size() != 1)
    malformed();
  return std::move(open.front());
}

void readBody(const Node &body, Symbol &symbol) {
  std::size_t next = 0;
  symbol.attributes = body[next++];
  symbol.components = body[next++];
  next += symbol.components.empty() ? 0 : 1;
  symbol.type = body[next];
  symbol.nextInCommon = body[next + 2].number();
  symbol.dummies = body[next + 3];
  next += 4;
  if (symbol.flavor() == "PARAMETER")
    symbol.value = body[next++];
  symbol.shape = body[next];
  symbol.result = body[next + 1].number();
  symbol.bindings = body[next + 2];
}

Generic genericOf(std::string name, const Node &list, std::size_t first) {
  Generic generic{std::move(name)};
  for (; first < list.size(); ++first)
    generic.specifics.push_back(list[first].number());
  return generic;
}

} // namespace

const Node &Node::operator[](std::size_t position) const {
  if (position >= items.size())
    malformed();
  return items[position];
}

int Node::number() const {
  int value = 0;
  if (!llvm::to_integer(text, value, 10))
    malformed();
  return value;
}

bool Node::has(std::string_view word) const {
  return llvm::any_of(items, [&](const Node &item) { return item.text == word; });
}

ModuleFile::ModuleFile(const std::string &bytes) {
  const std::string text = decompress(bytes);
  auto [heading, rest] = StringRef(text).split('\n');
  if (!heading.starts_with("GFORTRAN module version '15'"))
    malformed();
  const Node sections = parse(rest);
  const Node &table = sections[6], &names = sections[7];

  for (std::size_t i = 0; i < table.size(); i += 6) {
    Symbol &symbol = symbols[table[i].number()];
    symbol = {this, StringRef(table[i + 1].text).lower(), table[i + 2].text, table[i + 3].text};
    readBody(table[i + 5], symbol);
  }
  for (std::size_t i = 0; i < names.size(); i += 3)
    if (llvm::isAlpha(names[i].text[0]))
      exports[names[i].text] = names[i + 2].number();

  for (auto [position, entry] : llvm::enumerate(operators))
    generics.push_back(genericOf(operatorNamed(entry.first.str()), sections[0][position], 0));
  for (const Node &entry : sections[1].items)
    generics.push_back(genericOf("operator(." + entry[0].text + ".)", entry, 2));
  for (const Node &entry : sections[2].items)
    generics.push_back(genericOf(entry[0].text, entry, 2));
  commons = sections[3];
  for (const Node &set : sections[4].items)
    for (const Node &member : set.items)
      if (!member.empty())
        equivalenced.push_back(member[3].number());
}

const Symbol &ModuleFile::symbol(int id) const {
  if (!symbols.contains(id))
    malformed();
  return symbols.at(id);
}

std::string operatorNamed(const std::string &word) {
  for (auto [name, sign] : operators)
    if (name == word)
      return sign == "=" ? "assignment(=)" : "operator(" + sign.str() + ")";
  malformed();
}

} // namespace quern::driver::foreign
