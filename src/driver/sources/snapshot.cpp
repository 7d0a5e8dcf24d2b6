#include "driver/sources/snapshot.h"

#include "driver/host/flags.h"
#include "driver/host/flang.h"
#include "driver/sources/c_text.h"
#include "driver/sources/modules.h"
#include "driver/sources/source_text.h"
#include "driver/support/record.h"
#include "ir/hosts.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::driver {
namespace {

using NamedStrings = std::map<std::string, std::string>;

std::string encodeMap(const NamedStrings &map) {
  Words entries;
  for (const auto &[name, value] : map)
    entries.push_back(encodeRecord({name, value}));
  return encodeRecord(entries);
}

NamedStrings decodeMap(std::string_view bytes) {
  NamedStrings map;
  for (const std::string &entry : decodeRecord(bytes)) {
    Words fields = decodeRecord(entry, 2);
    map[fields[0]] = fields[1];
  }
  return map;
}

} // namespace

ir::Source Snapshot::source() const {
  ir::Source result = describeSource(input, flags);
  result.text = text;
  if (isFlang(compiler)) {
    result.dialect.emplace_back(ir::FlangHost);
    if (result.stackVariableLimit >= 0)
      result.stackVariableLimit = INT64_MAX;
  }
  // An empty list would mean that they are unknown.
  result.symbols = symbols.empty() ? Words{""} : Words(symbols.begin(), symbols.end());
  return result;
}

bool Snapshot::mayHaveLoop() const { return !input.isC() || mentionsLoop(text); }

std::string Snapshot::encode() const {
  return encodeRecord({compiler, folder, input.path, input.language, encodeRecord(flags), text,
                       encodeMap(modules), encodeMap(madeModules),
                       encodeRecord({symbols.begin(), symbols.end()})});
}

Snapshot Snapshot::decode(std::string_view bytes) {
  Words fields = decodeRecord(bytes, 9);
  Words symbols = decodeRecord(fields[8]);
  return {.compiler = fields[0],
          .folder = fields[1],
          .input = {fields[2], fields[3]},
          .flags = decodeRecord(fields[4]),
          .text = fields[5],
          .modules = decodeMap(fields[6]),
          .madeModules = decodeMap(fields[7]),
          .symbols = {symbols.begin(), symbols.end()}};
}

/// A used module that is in none of the folders is intrinsic, or one of the compiler's own.
void readModules(Snapshot &snapshot) {
  ModuleFiles names = scanModules(snapshot.source());
  std::vector<fs::path> folders = includeFolders(snapshot.input, snapshot.flags);
  folders.insert(folders.begin(), ".");
  for (const std::string &name : names.used)
    for (const fs::path &folder : folders)
      if (!snapshot.modules.contains(name) && isFile(folder / name))
        snapshot.modules[name] = readFile(folder / name);

  Words chosen = flagValues(snapshot.flags, "-J");
  fs::path output = chosen.empty() ? "." : chosen.back();
  for (const std::string &name : names.defined)
    if (isFile(output / name))
      snapshot.madeModules[name] = hashOf(readFile(output / name));
}

Snapshot takeSnapshot(const Command &command, const InputFile &input) {
  Snapshot snapshot{.compiler = command.host.path,
                    .folder = fs::current_path(),
                    .input = input,
                    .flags = command.flags,
                    .text = readSourceText(command.host, input, command.flags).text};
  if (input.isFortran())
    readModules(snapshot);
  // CMake preprocesses in a step of its own, to a file whose name the user would not know.
  if (hasFlag(command.flags, {"-fpreprocessed"}) || command.host.family == Family::Flang)
    snapshot.input.path = firstFileName(snapshot.text).value_or(input.path);
  return snapshot;
}

void requireModelled(const Snapshot &snapshot, const std::vector<fs::path> &moduleFolders) {
  if (auto flag = unmodelledFlag(snapshot.input, snapshot.flags))
    throw Failure("Quern does not support " + *flag);
  // Quern would take each call of that name for the user's procedure.
  if (auto name = shadowedDecIntrinsic(snapshot.flags, snapshot.source().symbols))
    throw Failure("it has a procedure with the name of the DEC intrinsic " + *name);
  // Under a strict standard a name such as GAMMA or RAND is the user's procedure. Quern reads and
  // compiles the text with all extensions, where it would be the intrinsic.
  auto standard = strictStandard(snapshot.flags);
  if (!standard || snapshot.input.isC() || isFlang(snapshot.compiler) ||
      hasFlag(snapshot.flags, {"-fall-intrinsics"}))
    return;
  Words flags = rewrittenFlags(snapshot.source(), snapshot.flags) +
                Words{*standard, "-fsyntax-only", "-Wintrinsics-std"};
  for (const fs::path &folder : moduleFolders)
    flags.push_back("-I" + fs::absolute(folder.empty() ? "." : folder).string());
  Outcome check = compileText(snapshot, snapshot.input.path, snapshot.text, flags);
  if (llvm::StringRef(check.err).contains("-Wintrinsics-std"))
    throw Failure("it calls a procedure that has the name of an intrinsic outside " + *standard +
                  " (declare that procedure EXTERNAL)");
}

Outcome compileText(const Snapshot &snapshot, const std::string &name, const std::string &text,
                    const Words &flags) {
  const std::string file = snapshot.input.isC() ? "quern-text.i" : "quern-text.f90";
  fs::path folder = scratchFolder();
  for (const auto &[module, contents] : snapshot.modules)
    writeFile(folder / module, contents);
  writeFile(folder / file, text);
  Words maps{"-fdebug-prefix-map=" + file + "=" + name,
             "-fdebug-prefix-map=" + folder.string() + "=" + snapshot.folder};
  return capture(forItsCompiler(Words{snapshot.compiler, file} + maps + flags), folder);
}

} // namespace quern::driver
