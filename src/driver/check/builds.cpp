#include "driver/check/builds.h"

#include "driver/files/file_set.h"
#include "driver/host/flags.h"
#include "driver/link/link_record.h"
#include "driver/options.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/raw_ostream.h>

namespace quern::driver {
namespace {

[[nodiscard]] auto enter(const fs::path &folder) {
  const fs::path before = fs::current_path();
  fs::current_path(folder);
  return llvm::scope_exit([before] { fs::current_path(before); });
}

std::multiset<std::string> sourcesOf(const WholeProgram &program) {
  std::multiset<std::string> sources;
  for (const Snapshot &snapshot : program.snapshots)
    sources.insert(hashOf(snapshot.encode()));
  return sources;
}

} // namespace

Builds::Builds(const fs::path &file)
    : whole(recallProgram(file, Cache())), plainFile(scratchFolder() / file.filename()) {
  const Cache cache;
  const LinkRecord record = recallLink(file, cache);
  const auto cannot = [&](const std::string &why) {
    return Failure("cannot link " + file.string() + " again (" + why + "); build it anew");
  };
  folder = record.folder;
  if (!fs::is_directory(folder))
    throw cannot(folder.string() + " is gone");
  const auto leave = enter(folder);
  command = restoreLink(record, cache);
  const Outcome outcome = capture(command.original + Words{traceFlag, "-o", plainFile});
  if (outcome.status != 0)
    throw cannot(outcome.firstError());
  inputs.addTrace(outcome.out);
  if (sourcesOf(gatherProgram(command, inputs, cache)) != sourcesOf(whole))
    throw cannot("its libraries have changed");
}

Builds::Build Builds::link(const plan::Options &options, const Experiment &experiment) const {
  const fs::path file = scratchFolder() / plainFile.filename();
  fs::copy_file(plainFile, file);
  const auto leave = enter(folder);
  return {file, linkExperiment(command, inputs, options, experiment, file)};
}

fs::path buildFiles(const Command &command, const plan::Options &options) {
  const Words launcher = Words{ownExecutable()} + spell(options);
  const fs::path program = scratchFolder() / "program";
  Words link = launcher + Words{command.host.path, "-o", program} + compileFiles(command, launcher);
  for (const InputFile &input : command.inputs)
    if (!input.isSource())
      link.push_back(input.path);
    else if (input.language.starts_with("c++"))
      link.emplace_back("-lstdc++");
  const Words flags =
      selectFlags(command.flags, [](llvm::StringRef flag) { return !writesSideFiles(flag); });
  if (const int status = run(link + flags + Words{"-lm"}))
    throw Rejection{status};
  return program;
}

} // namespace quern::driver
