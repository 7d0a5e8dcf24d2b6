#include "driver/support/system.h"

#include "driver/support/progress.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <atomic>
#include <csignal>
#include <unistd.h>

namespace quern::driver {
namespace {

const char *folderToRemoveOnSignal = nullptr;
const char *fileToRemoveOnSignal = nullptr;

/// Walking a folder is not safe in a signal handler, and starting a program is.
void removeScratchAndDie(int signal) {
  llvm::sys::RunInterruptHandlers();
  if (fileToRemoveOnSignal != nullptr)
    unlink(fileToRemoveOnSignal);
  if (_Fork() == 0) {
    execl("/bin/rm", "rm", "-rf", folderToRemoveOnSignal, nullptr);
    _exit(1);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Holds all the scratch folders of this process.
class ScratchRoot {
public:
  ScratchRoot() {
    llvm::SmallString<128> made;
    if (llvm::sys::fs::createUniqueDirectory("quern", made) &&
        llvm::sys::fs::createUniqueDirectory("/tmp/quern", made))
      throw Failure("cannot make a temporary folder");
    path = fs::absolute(made.str().str());
    fs::permissions(path, fs::perms::owner_all);
    if (kept)
      return;
    folderToRemoveOnSignal = path.c_str();
    for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
      if (std::signal(signal, removeScratchAndDie) == SIG_IGN)
        std::signal(signal, SIG_IGN);
  }

  ~ScratchRoot() {
    std::error_code ignored;
    if (kept)
      llvm::errs() << "quern: temporary files are kept in " << path.string() << "\n";
    else
      fs::remove_all(path, ignored);
  }

  fs::path newFolder() {
    fs::path folder = path / std::to_string(count++);
    fs::create_directory(folder);
    return folder;
  }

private:
  fs::path path;
  std::atomic<int> count = 0;
  bool kept = !environment("QUERN_DEBUG").empty();
};

} // namespace

void warn(const std::string &message) {
  clearProgress();
  llvm::SmallVector<llvm::StringRef> parts;
  if (llvm::Regex("^([^:]* stays sequential: )?([^:]+:[0-9]+): (.*)").match(message, &parts))
    llvm::errs() << (parts[2] + ": warning: " + parts[1] + parts[3] + " [quern]\n").str();
  else
    llvm::errs() << "quern: warning: " + message + "\n";
}

bool isQuiet() { return !environment("QUERN_QUIET").empty(); }

void printWhole(std::string_view text) {
  llvm::outs() << text;
  llvm::outs().flush();
  if (const std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    throw Failure("cannot write the output: " + error.message());
  }
}

std::string counted(std::size_t count, const std::string &noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string environment(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

std::string readFile(const fs::path &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path.string());
  if (!buffer)
    throw Failure("cannot read " + path.string() + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void writeFile(const fs::path &path, std::string_view contents) {
  std::error_code absent;
  fs::file_status before = fs::status(path, absent);
  llvm::Error error = llvm::writeToOutput(path.string(), [&](llvm::raw_ostream &out) {
    out << contents;
    auto &file = static_cast<llvm::raw_fd_ostream &>(out);
    file.flush();
    std::error_code failed = file.error();
    file.clear_error();
    return llvm::errorCodeToError(failed);
  });
  if (error)
    throw Failure("cannot write " + path.string() + ": " + llvm::toString(std::move(error)));
  if (!absent)
    fs::permissions(path, before.permissions());
}

bool isFile(const fs::path &path) { return llvm::sys::fs::is_regular_file(path.string()); }

bool sameFile(const fs::path &a, const fs::path &b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

bool isWithin(const fs::path &path, const fs::path &folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::string shortened(const fs::path &path) {
  const fs::path normal = path.lexically_normal(), here = fs::current_path();
  return isWithin(normal, here) ? normal.lexically_relative(here) : path;
}

std::string hashOf(std::string_view bytes) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(bytes)), true);
}

fs::path scratchFolder() {
  static ScratchRoot root;
  return root.newFolder();
}

Unfinished::Unfinished(const fs::path &file) : file(file), outer(fileToRemoveOnSignal) {
  // The first folder sets up the handler.
  scratchFolder();
  if (isFile(file) || !fs::exists(file))
    fileToRemoveOnSignal = this->file.c_str();
}

Unfinished::~Unfinished() { fileToRemoveOnSignal = outer; }

fs::path ownExecutable() {
  static const fs::path path = llvm::sys::fs::getMainExecutable("quern", nullptr);
  return path;
}

fs::path installedFile(const fs::path &relative) {
  fs::path path = ownExecutable().parent_path().parent_path() / relative;
  if (!fs::exists(path))
    throw Failure(path.string() + " is missing from Quern's installation");
  return path;
}

} // namespace quern::driver
