#include "driver/snapshot.h"

#include "driver/flags.h"
#include "driver/modules.h"
#include "driver/record.h"
#include "driver/source_text.h"

#include <llvm/ADT/StringExtras.h>

namespace quern::driver {
namespace {

/// A module that is in none of the folders is intrinsic, or one of the compiler's own.
std::map<std::string, std::string> readModules(const Snapshot &snapshot) {
  std::vector<fs::path> folders = includeFolders(snapshot.input, snapshot.flags);
  folders.insert(folders.begin(), ".");
  std::map<std::string, std::string> modules;
  for (const std::string &name : scanModules(snapshot.source()).used)
    for (const fs::path &folder : folders)
      if (!modules.contains(name) && isFile(folder / name))
        modules[name] = readFile(folder / name);
  return modules;
}

} // namespace

ir::Source Snapshot::source() const {
  ir::Source result = describeSource(input, flags);
  result.text = text;
  return result;
}

std::string Snapshot::encode() const {
  Words files;
  for (const auto &[name, contents] : modules)
    files.push_back(encodeRecord({name, contents}));
  return encodeRecord({compiler, folder, input.path, input.language, encodeRecord(flags), text,
                       encodeRecord(files)});
}

Snapshot Snapshot::decode(std::string_view bytes) {
  Words fields = decodeRecord(bytes, 7);
  Snapshot snapshot{.compiler = fields[0],
                    .folder = fields[1],
                    .input = {fields[2], fields[3]},
                    .flags = decodeRecord(fields[4]),
                    .text = fields[5]};
  for (const std::string &file : decodeRecord(fields[6])) {
    Words module = decodeRecord(file, 2);
    snapshot.modules[module[0]] = module[1];
  }
  return snapshot;
}

Snapshot takeSnapshot(const Command &command, const InputFile &input) {
  Snapshot snapshot{.compiler = command.host.path,
                    .folder = fs::current_path(),
                    .input = input,
                    .flags = command.flags,
                    .text = readSourceText(command.host, input, command.flags).text};
  snapshot.modules = readModules(snapshot);
  // CMake preprocesses in a step of its own, to a file whose name the user would not know.
  if (hasFlag(command.flags, {"-fpreprocessed"}))
    snapshot.input.path = firstFileName(snapshot.text).value_or(input.path);
  requireModelled(snapshot);
  return snapshot;
}

void requireModelled(const Snapshot &snapshot, const std::vector<fs::path> &moduleFolders) {
  if (auto flag = unmodelledFlag(snapshot.flags))
    throw Failure("Quern does not support " + *flag);
  // Under a strict standard a name such as GAMMA or RAND is the user's procedure. Quern reads and
  // compiles the text with all extensions, where it would be the intrinsic.
  auto standard = strictStandard(snapshot.flags);
  if (!standard || hasFlag(snapshot.flags, {"-fall-intrinsics"}))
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
  const std::string file = "quern-text.f90";
  fs::path folder = scratchFolder();
  for (const auto &[module, contents] : snapshot.modules)
    writeFile(folder / module, contents);
  writeFile(folder / file, text);
  Words maps{"-fdebug-prefix-map=" + file + "=" + name,
             "-fdebug-prefix-map=" + folder.string() + "=" + snapshot.folder};
  return capture(Words{snapshot.compiler, file} + maps + flags, folder);
}

} // namespace quern::driver
