#include "driver/whole_program.h"

#include "driver/object_file.h"
#include "driver/options.h"
#include "driver/record.h"
#include "driver/relink.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::driver {
namespace {

bool exportsEverything(const Command &link) {
  return hasFlag(link.flags, {"-shared", "-rdynamic", "-e", "-T*", "-nostartfiles"}) ||
         llvm::any_of(linkerArguments(link.flags), [](llvm::StringRef word) {
           return matches(word, {"-E", "--export-dynamic*", "-export-dynamic", "--dynamic-list*",
                                 "-shared", "--shared", "-Bshareable", "-e", "--entry*", "-init*",
                                 "-fini*", "-T*", "--script*", "@*"});
         });
}

/// The symbols for which the linker may bind a call to something other than the source's own
/// definition: those that are wrapped, assigned or defined twice.
std::set<std::string> redirectedSymbols(const Command &link, const LinkInputs &inputs,
                                        const std::vector<Symbols> &symbols) {
  std::set<std::string> redirected, defined;
  Words words = linkerArguments(link.flags);
  for (std::size_t i = 0; i < words.size(); ++i) {
    auto [option, value] = llvm::StringRef(words[i]).split('=');
    if (!matches(option, {"--wrap", "-wrap", "--defsym", "-defsym"}))
      continue;
    llvm::SmallVector<llvm::StringRef> names;
    llvm::SplitString(value.empty() && i + 1 < words.size() ? words[++i] : value, names, "=+- ");
    redirected.insert(names.begin(), names.end());
  }
  for (auto [input, own] : llvm::zip(inputs.all(), symbols))
    if (!input.shared && input.certain)
      for (const std::string &symbol : own.defined)
        if (!defined.insert(symbol).second)
          redirected.insert(symbol);
  return redirected;
}

} // namespace

compiler::Input WholeProgram::input() const {
  compiler::Input result{.outside = outside, .options = options};
  for (const Snapshot &snapshot : snapshots)
    result.sources.push_back(snapshot.source());
  return result;
}

bool hasMarkedObject(const LinkInputs &inputs) {
  return llvm::any_of(inputs.all(),
                      [](const LinkInput &input) { return snapshotKey(input.contents); });
}

LinkedProgram gatherProgram(const Command &link, const LinkInputs &inputs, const Cache &cache) {
  if (inputs.vanished())
    throw Failure("cannot read the linker's input " + *inputs.vanished());
  std::vector<Symbols> symbols;
  for (const LinkInput &input : inputs.all())
    symbols.push_back(symbolsOf(input.contents));
  std::set<std::string> redirected = redirectedSymbols(link, inputs, symbols);

  LinkedProgram program;
  program.outside = {redirected, exportsEverything(link)};
  Words lost;
  for (auto [input, own] : llvm::zip(inputs.all(), symbols)) {
    bool bound = llvm::none_of(own.defined, [&](auto &name) { return redirected.contains(name); });
    auto key = input.certain && bound ? snapshotKey(input.contents) : std::nullopt;
    if (auto snapshot = key ? cache.load("snapshot", *key) : std::nullopt) {
      program.snapshots.push_back(Snapshot::decode(*snapshot));
      program.objects.push_back(&input);
      continue;
    }
    program.outside.symbols.insert(own.named.begin(), own.named.end());
    if (key)
      lost.push_back(input.name);
  }
  if (lost.size() == 1)
    warn(lost.front() + " stays sequential: its source is not in the cache; compile it again");
  else if (!lost.empty())
    warn(lost.front() + " and " + std::to_string(lost.size() - 1) +
         " more stay sequential: their sources are not in the cache; compile them again");
  return program;
}

void rememberProgram(const fs::path &file, const WholeProgram &program, const Cache &cache) {
  Words keys;
  for (const Snapshot &snapshot : program.snapshots)
    keys.push_back(hashOf(snapshot.encode()));
  Words symbols(program.outside.symbols.begin(), program.outside.symbols.end());
  cache.store("program", programKey(file),
              encodeRecord({encodeRecord(keys), encodeRecord(symbols),
                            program.outside.open ? "open" : "closed",
                            encodeRecord(spell(program.options))}));
}

WholeProgram recallProgram(const fs::path &file, const Cache &cache) {
  auto load = [&](const std::string &kind, const std::string &key) {
    if (auto entry = cache.load(kind, key))
      return *entry;
    throw Failure("the sources of " + file.string() +
                  " are not in the cache; build it through Quern, or name the source files");
  };
  Words fields = decodeRecord(load("program", programKey(file)), 4);
  Words symbols = decodeRecord(fields[1]);
  WholeProgram program{.outside = {{symbols.begin(), symbols.end()}, fields[2] == "open"},
                       .options = parseOptions(decodeRecord(fields[3]))};
  for (const std::string &key : decodeRecord(fields[0]))
    program.snapshots.push_back(Snapshot::decode(load("snapshot", key)));
  return program;
}

} // namespace quern::driver
