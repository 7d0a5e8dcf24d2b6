#include "driver/files/database.h"

#include "driver/host/flags.h"

#include <clang/Tooling/JSONCompilationDatabase.h>

#include <set>

namespace quern::driver {
namespace {

InputFile inputOf(const clang::tooling::CompileCommand &entry) {
  const fs::path folder = entry.Directory;
  const fs::path file = (folder / entry.Filename).lexically_normal();
  // A launcher such as ccache counts as one more input.
  Words words(entry.CommandLine.begin() + (entry.CommandLine.empty() ? 0 : 1),
              entry.CommandLine.end());
  for (std::string &word : words)
    if (word.starts_with('@'))
      word = "@" + (folder / word.substr(1)).string();
  const Command command = parseCommand({}, words);
  const auto named = llvm::find_if(
      command.inputs, [&](const InputFile &input) { return sameFile(folder / input.path, file); });
  InputFile input =
      named != command.inputs.end() ? *named : parseCommand({}, {file}).inputs.front();
  input.path = shortened(file);
  // CMake lists the original with the flags of its preprocessed copy.
  input.flags = withAbsoluteFolders(
      selectFlags(command.flags, [](llvm::StringRef flag) { return flag != "-fpreprocessed"; }),
      folder);
  return input;
}

} // namespace

std::vector<InputFile> readDatabase(const fs::path &file, const std::vector<InputFile> &chosen) {
  std::string error;
  const auto database = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
      readFile(file), error, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database)
    throw Failure("cannot read " + file.string() + ": " + error);
  std::vector<InputFile> inputs;
  std::set<std::string> seen;
  for (const clang::tooling::CompileCommand &entry : database->getAllCompileCommands())
    if (const InputFile input = inputOf(entry); seen.insert(input.path).second)
      inputs.push_back(input);
  if (llvm::none_of(chosen, std::mem_fn(&InputFile::isSource))) {
    llvm::append_range(inputs, chosen);
    return inputs;
  }
  std::vector<InputFile> own = chosen;
  for (InputFile &input : own)
    for (const InputFile &listed : inputs)
      if (sameFile(listed.path, input.path))
        input = listed;
  return own;
}

} // namespace quern::driver
