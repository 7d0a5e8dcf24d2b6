#include "driver/link/whole_program.h"

#include "driver/foreign/stand_ins.h"
#include "driver/link/object_file.h"
#include "driver/link/relink.h"
#include "driver/options.h"
#include "driver/support/record.h"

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

/// A source is read with the module sources in the link, so those must be what it was compiled
/// against. Returns the name of a module file for which they are not.
std::optional<std::string> staleModule(const Snapshot &user,
                                       const std::multimap<std::string, std::string> &made) {
  for (const auto &[name, contents] : user.modules)
    for (const auto &hash : llvm::make_second_range(llvm::make_range(made.equal_range(name))))
      if (!user.madeModules.contains(name) && hash != hashOf(contents))
        return name;
  return std::nullopt;
}

/// The source of a module file, provided that the link has no code or data of that source's: the
/// module file vouches for declarations only.
std::optional<Snapshot> unlinkedProvider(const std::string &moduleFile,
                                         const std::set<std::string> &linked, const Cache &cache) {
  auto entry = cache.load("module", hashOf(moduleFile));
  if (!entry)
    return std::nullopt;
  Words fields = decodeRecord(*entry, 2);
  auto snapshot = cache.load("snapshot", fields[0]);
  if (!snapshot ||
      llvm::any_of(decodeRecord(fields[1]), [&](auto &name) { return linked.contains(name); }))
    return std::nullopt;
  return Snapshot::decode(*snapshot);
}

void addUnlinkedProviders(LinkedProgram &program, const std::vector<Symbols> &symbols,
                          const Cache &cache) {
  std::set<std::string> linked, settled;
  for (const Symbols &own : symbols)
    linked.insert(own.named.begin(), own.named.end());
  auto settle = [&](const Snapshot &snapshot) {
    for (const std::string &name : llvm::make_first_range(snapshot.madeModules))
      settled.insert(name);
  };
  llvm::for_each(program.snapshots, settle);
  for (std::size_t i = 0; i < program.snapshots.size(); ++i)
    for (const auto &[name, contents] : std::map(program.snapshots[i].modules))
      if (settled.insert(name).second)
        if (auto provider = unlinkedProvider(contents, linked, cache)) {
          settle(*provider);
          program.snapshots.push_back(*provider);
          program.objects.push_back(nullptr);
        }
}

/// The snapshot of each input that has a valid one.
std::vector<std::optional<Snapshot>> loadSnapshots(const LinkInputs &inputs, const Cache &cache) {
  std::vector<std::optional<Snapshot>> snapshots;
  Words lost;
  for (const LinkInput &input : inputs.all()) {
    auto key = input.certain ? snapshotKey(input.contents) : std::nullopt;
    auto bytes = key ? cache.load("snapshot", *key) : std::nullopt;
    snapshots.push_back(bytes ? std::optional(Snapshot::decode(*bytes)) : std::nullopt);
    if (key && !bytes)
      lost.push_back(input.name);
  }
  if (lost.size() == 1)
    warn(lost.front() + " stays sequential: its source is not in the cache; compile it again");
  else if (!lost.empty())
    warn(lost.front() + " and " + std::to_string(lost.size() - 1) +
         " more stay sequential: their sources are not in the cache; compile them again");

  std::multimap<std::string, std::string> made;
  for (const auto &snapshot : snapshots)
    if (snapshot)
      made.insert(snapshot->madeModules.begin(), snapshot->madeModules.end());
  for (auto &snapshot : snapshots)
    if (auto module = snapshot ? staleModule(*snapshot, made) : std::nullopt) {
      warn(snapshot->input.path + " stays sequential: " + *module +
           " has changed since it was compiled; compile it again");
      snapshot.reset();
    }
  return snapshots;
}

} // namespace

std::string rememberSource(const Snapshot &snapshot, const std::set<std::string> &defined,
                           const Cache &cache) {
  std::string bytes = snapshot.encode(), key = hashOf(bytes);
  cache.store("snapshot", key, bytes);
  for (const std::string &hash : llvm::make_second_range(snapshot.madeModules))
    cache.store("module", hash,
                encodeRecord({key, encodeRecord({defined.begin(), defined.end()})}));
  return key;
}

compiler::Input WholeProgram::input() const {
  compiler::Input result{.outside = outside, .options = options};
  for (const Snapshot &snapshot : snapshots)
    result.sources.push_back(snapshot.source());
  addStandIns(snapshots, result);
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
  for (auto [input, own, snapshot] :
       llvm::zip(inputs.all(), symbols, loadSnapshots(inputs, cache))) {
    if (snapshot &&
        llvm::none_of(own.defined, [&](auto &name) { return redirected.contains(name); })) {
      program.snapshots.push_back(*snapshot);
      program.objects.push_back(&input);
    } else {
      addOutside(own.named, input.shared, program.outside);
    }
  }
  addUnlinkedProviders(program, symbols, cache);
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
