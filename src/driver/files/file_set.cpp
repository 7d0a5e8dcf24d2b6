#include "driver/files/file_set.h"

#include "driver/calibrate/calibration.h"
#include "driver/files/database.h"
#include "driver/foreign/stand_ins.h"
#include "driver/host/flags.h"
#include "driver/link/link_inputs.h"
#include "driver/link/object_file.h"
#include "driver/link/ranks.h"
#include "driver/options.h"
#include "driver/sources/modules.h"
#include "driver/sources/snapshot.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace quern::driver {
namespace {

/// Compiles files to objects in one private folder, where their modules gather.
class TrialBuild {
public:
  /// Without a launcher, the objects serve only for their symbols.
  explicit TrialBuild(const Command &command, Words launcher = {})
      : command(command), launcher(std::move(launcher)) {}

  const fs::path &moduleFolder() const { return folder; }

  /// The compiler runs in the private folder, since a stale module file in the user's would win
  /// over the new one. For a message it runs again in the user's, where names read as given.
  fs::path compile(const InputFile &input) const {
    fs::path object = scratchFolder() / "trial.o";
    const Words start{command.host.path, "-c", "-o", object};
    Words here = flagsFor(input, command.flags);
    const Words there = withAbsoluteFolders(here, fs::current_path()) +
                        Words{launcher.empty() ? "-O0" : "-w", "-I" + fs::current_path().string()};
    InputFile absolute{fs::absolute(input.path), input.language};
    Outcome outcome = capture(launcher + start + there + absolute.words(), folder);
    if (outcome.status == 0) {
      llvm::errs() << (launcher.empty() ? "" : outcome.err);
      return object;
    }
    for (std::string &flag : here)
      if (flag.starts_with("-J"))
        flag[1] = 'I';
    if (input.isFortran())
      here.push_back("-J" + folder.string());
    if (int status = run(start + here + input.words()))
      throw Rejection{status};
    return object;
  }

private:
  const Command &command;
  Words launcher;
  fs::path folder = scratchFolder();
};

bool isOnlyForFortran(llvm::StringRef flag) {
  if (!flag.consume_front("-fno-") && !flag.consume_front("-f"))
    return matches(flag, {"-J*", "-cpp", "-nocpp"});
  return matches(flag, {"fixed-form",
                        "fixed-line-*",
                        "free-*",
                        "d-lines-*",
                        "default-*",
                        "real*",
                        "integer-*",
                        "automatic",
                        "recursive",
                        "max-stack-var-size=*",
                        "check=*",
                        "backslash",
                        "backtrace",
                        "allow-*",
                        "all-intrinsics",
                        "implicit-none",
                        "init-*",
                        "convert=*",
                        "cray-pointer",
                        "dec*",
                        "dollar-ok",
                        "range-check",
                        "intrinsic-modules-path=*",
                        "stack-arrays",
                        "fpe-*",
                        "protect-parens",
                        "underscoring"});
}

Symbols symbolsOfFile(const fs::path &file) {
  LinkInputs inputs;
  inputs.addWhole(file);
  if (inputs.all().empty())
    throw Failure(file.string() + " is not a source, an object or a library");
  Symbols symbols;
  for (const LinkInput &input : inputs.all()) {
    Symbols own = symbolsOf(input.contents);
    symbols.named.merge(own.named);
    symbols.defined.merge(own.defined);
  }
  return symbols;
}

/// Reads the sources, and puts them in order. Returns why some cannot be read, by position.
std::map<std::size_t, std::string> readSources(const Command &command, FileSet &set) {
  std::vector<ModuleFiles> modules;
  std::map<std::size_t, std::string> unreadable;
  for (const InputFile &input : command.inputs) {
    if (!isFile(input.path))
      throw Failure("cannot read " + input.path + ": no such file");
    if (!input.isSource())
      continue;
    SourceFile file{input};
    try {
      if (command.reads(input))
        file.text = readSourceText(command.host, input, flagsFor(input, command.flags));
    } catch (const Failure &failure) {
      unreadable[set.files.size()] = failure.what();
    }
    ir::Source source = describeSource(input, input.flags + command.flags);
    source.text = file.text.text;
    modules.push_back(input.isFortran() ? scanModules(source) : ModuleFiles());
    set.files.push_back(file);
  }
  std::vector<std::set<std::size_t>> providers = moduleProviders(modules);
  set.order = moduleOrder(providers);
  for (auto [file, own] : llvm::zip(set.files, providers))
    file.providers = own;
  for (const ModuleFiles &files : modules)
    set.outsideModules.insert(files.used.begin(), files.used.end());
  for (const ModuleFiles &files : modules)
    for (const std::string &name : files.defined)
      set.outsideModules.erase(name);
  return unreadable;
}

} // namespace

Command parseFiles(const Words &words, plan::Options &options) {
  Words rest;
  for (const std::string &word : words)
    if (!parseOption(word, options))
      rest.push_back(word);
  Command command = parseCommand(findHost("gcc"), rest);
  const auto database = llvm::find_if(
      command.inputs, [](const InputFile &input) { return input.path.ends_with(".json"); });
  if (database != command.inputs.end()) {
    const fs::path file = database->path;
    command.inputs.erase(database);
    command.inputs = readDatabase(file, command.inputs);
  }
  if (std::ranges::any_of(command.inputs, &InputFile::isFortran))
    command.host = findHost("gfortran");
  if (command.inputs.empty())
    throw Failure("no input files; see quern --help");
  return command;
}

std::optional<std::string> linkedProgramOf(const Command &command) {
  if (command.inputs.size() == 1 && isLinkedProgram(command.inputs[0].path))
    return command.inputs[0].path;
  return std::nullopt;
}

Words compileFiles(const Command &command, const Words &launcher) {
  FileSet set;
  readSources(command, set);
  const TrialBuild build(command, launcher);
  Words objects(set.files.size());
  for (std::size_t i : set.order)
    objects[i] = build.compile(set.files[i].input);
  return objects;
}

Words flagsFor(const InputFile &input, const Words &flags) {
  return selectFlags(compileFlags(input.flags + flags), [&](llvm::StringRef flag) {
    if (input.isFortran())
      return !isDialectFlag(flag) || matches(flag, {"-fwrapv", "-fno-math-errno"});
    if (flag.starts_with("-std="))
      return input.isC() ? isDialectFlag(flag) : flag.contains("++");
    return !isOnlyForFortran(flag);
  });
}

FileSet loadFiles(const Command &command, const plan::Options &options) {
  FileSet set{.input = {.options = calibrated(options)}};
  auto leaveOut = [&](const Symbols &symbols) {
    addOutside(symbols.named, false, set.input.outside);
  };
  std::map<std::size_t, std::string> unreadable = readSources(command, set);
  for (const InputFile &input : command.inputs)
    if (!input.isSource()) {
      Symbols symbols = symbolsOfFile(input.path);
      set.hasMain |= symbols.defined.contains("main");
      leaveOut(symbols);
    }

  TrialBuild trial(command);
  std::vector<Symbols> symbols(set.files.size());
  for (std::size_t i : set.order)
    symbols[i] = symbolsOfFile(trial.compile(set.files[i].input));

  std::set<std::string> named = set.input.outside.symbols;
  for (const Symbols &own : symbols)
    named.insert(own.named.begin(), own.named.end());
  set.needsRanks = settleTarget(named, set.input.options);

  std::vector<Snapshot> snapshots;
  for (auto [i, file] : llvm::enumerate(set.files)) {
    const Words flags = file.input.flags + command.flags;
    file.definesMain = symbols[i].defined.contains("main");
    set.hasMain |= file.definesMain;
    if (command.reads(file.input)) {
      try {
        if (unreadable.contains(i))
          throw Failure(unreadable[i]);
        Snapshot snapshot{command.host.path, fs::current_path(), file.input,
                          file.input.isC() ? flagsFor(file.input, command.flags) : flags,
                          file.text.text};
        snapshot.symbols = symbols[i].named;
        std::vector<fs::path> folders = includeFolders(file.input, flags);
        folders.insert(folders.begin(), {trial.moduleFolder(), "."});
        requireModelled(snapshot, folders);
        file.source = set.input.sources.size();
        set.input.sources.push_back(snapshot.source());
        if (file.input.isFortran())
          readModules(snapshot);
        std::erase_if(snapshot.modules, [&](const auto &module) {
          return !set.outsideModules.contains(module.first);
        });
        snapshots.push_back(std::move(snapshot));
      } catch (const Failure &failure) {
        warn(file.input.path + " stays sequential: " + failure.what());
      }
    }
    if (!file.source)
      leaveOut(symbols[i]);
  }
  addStandIns(snapshots, set.input);
  set.input.outside.open = !set.hasMain || hasFlag(command.flags, {"-shared", "-rdynamic"});
  return set;
}

} // namespace quern::driver
