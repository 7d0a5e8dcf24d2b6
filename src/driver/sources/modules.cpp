#include "driver/sources/modules.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace quern::driver {
namespace {

using llvm::StringRef;

/// Splits source text into statements in lower case, without blanks, comments and strings.
class Statements {
public:
  explicit Statements(const ir::Source &source) : source(source) {
    for (StringRef line : llvm::split(source.text, '\n'))
      if (!line.starts_with("#"))
        source.fixedForm ? addFixed(line.str()) : addFree(line);
  }

  const std::vector<std::string> &all() const { return statements; }

private:
  void addFixed(std::string line) {
    if (source.openmp && StringRef(line).substr(1).starts_with("$ "))
      line.replace(0, 2, "  ");
    if (std::size_t tab = line.find('\t'); tab < 6) {
      bool continues = line[tab + 1] >= '1' && line[tab + 1] <= '9';
      line.replace(tab, 1, (continues ? 5 : 6) - tab, ' ');
    }
    StringRef text = source.fixedColumns ? StringRef(line).take_front(source.fixedColumns) : line;
    std::size_t first = text.find_first_not_of(' ');
    if (text.size() < 6 || first == StringRef::npos || StringRef("cCdD*").contains(text[0]) ||
        (text[first] == '!' && first != 5))
      return;
    if (text[5] == ' ' || text[5] == '0')
      start();
    add(text.drop_front(6));
  }

  void addFree(StringRef line) {
    line = line.trim();
    if (source.openmp && (line.starts_with("!$ ") || line.starts_with("!$&")))
      line = line.drop_front(2).ltrim();
    if (line.empty() || line.starts_with("!"))
      return;
    line.consume_front("&");
    add(line);
    if (statements.back().ends_with('&'))
      statements.back().pop_back();
    else if (!quote || !line.ends_with("&"))
      start();
  }

  void add(StringRef text) {
    for (char c : text) {
      if (quote)
        quote = c == quote ? '\0' : quote;
      else if (c == '\'' || c == '"')
        quote = c;
      else if (c == '!')
        return;
      else if (c == ';')
        start();
      else if (!llvm::isSpace(c))
        statements.back() += llvm::toLower(c);
    }
  }

  void start() {
    statements.emplace_back();
    quote = '\0';
  }

  const ir::Source &source;
  std::vector<std::string> statements{""};
  char quote = '\0';
};

std::string consumeName(StringRef &text) {
  StringRef name = text.take_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; });
  text = text.drop_front(name.size());
  return name.str();
}

void scanStatement(StringRef text, ModuleFiles &files) {
  text = text.drop_while(llvm::isDigit);
  if (text.consume_front("use")) {
    if (text.contains("::"))
      text = text.split("::").second;
    if (std::string name = consumeName(text); text.empty() || text.starts_with(","))
      files.used.insert(name + ".mod");
  } else if (text.consume_front("module")) {
    if (std::string name = consumeName(text); text.empty())
      files.defined.insert({name + ".mod", name + ".smod"});
  } else if (text.consume_front("submodule(")) {
    std::string ancestor = consumeName(text);
    std::string parent = text.consume_front(":") ? ancestor + "@" + consumeName(text) : ancestor;
    if (!text.consume_front(")"))
      return;
    if (std::string name = consumeName(text); !name.empty() && text.empty()) {
      files.used.insert(parent + ".smod");
      files.defined.insert(ancestor + "@" + name + ".smod");
    }
  }
}

} // namespace

ModuleFiles scanModules(const ir::Source &source) {
  ModuleFiles files;
  Statements statements(source);
  for (const std::string &statement : statements.all())
    scanStatement(statement, files);
  return files;
}

std::set<std::string> possibleNames(const ir::Source &source) {
  constexpr std::size_t longestName = 63;
  std::set<std::string> words, names;
  const Statements statements(source);
  for (StringRef text : statements.all())
    for (; !text.empty(); text = text.substr(1))
      words.insert(StringRef(consumeName(text)).rtrim('_').str());
  // Without blanks, a keyword runs into the name after it.
  for (StringRef word : words)
    for (word = word.take_back(longestName); !word.empty(); word = word.drop_front())
      names.insert({word.str(), word.str() + "_"});
  // A quote in a Hollerith constant hides the rest of its statement from the scan above.
  const std::string lower = StringRef(source.text).lower();
  for (StringRef text = lower; source.fixedForm && !text.empty(); text = text.substr(1))
    names.insert(consumeName(text));
  return names;
}

std::vector<std::set<std::size_t>> moduleProviders(const std::vector<ModuleFiles> &sources) {
  std::map<std::string, std::size_t> maker;
  for (std::size_t i = 0; i < sources.size(); ++i)
    for (const std::string &file : sources[i].defined)
      maker.emplace(file, i);
  std::vector<std::set<std::size_t>> providers(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i)
    for (const std::string &file : sources[i].used)
      if (auto found = maker.find(file); found != maker.end() && !sources[i].defined.contains(file))
        providers[i].insert(found->second);
  return providers;
}

std::vector<std::size_t> moduleOrder(const std::vector<std::set<std::size_t>> &providers) {
  std::vector<std::size_t> order;
  std::set<std::size_t> seen;
  auto visit = [&](auto &self, std::size_t source) -> void {
    if (!seen.insert(source).second)
      return;
    for (std::size_t provider : providers[source])
      self(self, provider);
    order.push_back(source);
  };
  for (std::size_t source = 0; source < providers.size(); ++source)
    visit(visit, source);
  return order;
}

} // namespace quern::driver
