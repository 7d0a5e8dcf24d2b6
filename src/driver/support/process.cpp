#include "driver/support/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <array>
#include <unistd.h>

namespace quern::driver {
namespace {

using Redirection = std::optional<llvm::StringRef>;

std::string standardInputFile;

int spawn(const Words &command, Redirection out, Redirection err) {
  std::vector<llvm::StringRef> words(command.begin(), command.end());
  std::array<Redirection, 3> streams{std::nullopt, out, err};
  if (!standardInputFile.empty())
    streams[0] = standardInputFile;
  std::string message;
  bool notStarted = false;
  int status = llvm::sys::ExecuteAndWait(words[0], words, std::nullopt, streams, 0, 0, &message,
                                         &notStarted);
  if (notStarted)
    throw Failure("cannot run " + command[0] + ": " + message);
  // LLVM gives -1 for the statuses that a shell uses for a missing program, and -2 for a signal.
  return status == -1 ? 127 : status < 0 ? 128 : status;
}

Words withResponseFile(const Words &command, const fs::path &file) {
  std::string text;
  for (const std::string &word : llvm::drop_begin(command)) {
    for (char c : word)
      text += llvm::isAlnum(c) ? std::string{c} : std::string{'\\', c};
    text += '\n';
  }
  writeFile(file, text);
  return {command[0], "@" + file.string()};
}

} // namespace

std::string Outcome::firstError() const {
  for (llvm::StringRef sign : {"undefined reference", "multiple definition", "error", ":"})
    for (llvm::StringRef line : llvm::split(err, '\n'))
      if (line.contains_insensitive(sign))
        return line.trim().str();
  return "exit status " + std::to_string(status);
}

int run(const Words &command) { return spawn(command, std::nullopt, std::nullopt); }

void execute(Words command) {
  std::vector<char *> words;
  for (std::string &word : command)
    words.push_back(word.data());
  words.push_back(nullptr);
  execv(words[0], words.data());
}

Outcome capture(const Words &command, const fs::path &folder) {
  fs::path scratch = scratchFolder();
  std::string out = scratch / "out", err = scratch / "err";
  Words words = command;
  if (!llvm::sys::commandLineFitsWithinSystemLimits(
          words[0], std::vector<llvm::StringRef>(words.begin(), words.end())))
    words = withResponseFile(words, scratch / "arguments");
  if (!environment("QUERN_DEBUG").empty())
    writeFile(scratch / "command", llvm::join(command, " ") + "\n");
  if (!folder.empty())
    words = Words{"/bin/sh", "-c", R"(cd "$0" && exec "$@")", folder} + words;
  int status = spawn(words, out, err);
  return {status, readFile(out), readFile(err)};
}

fs::path savedStandardInput() {
  if (standardInputFile.empty()) {
    fs::path file = scratchFolder() / "stdin";
    auto text = llvm::MemoryBuffer::getSTDIN();
    writeFile(file, text ? (*text)->getBuffer() : "");
    standardInputFile = file;
  }
  return standardInputFile;
}

} // namespace quern::driver
