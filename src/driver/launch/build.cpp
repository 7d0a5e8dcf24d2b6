#include "driver/launch/build.h"

#include "driver/host/host.h"
#include "driver/options.h"
#include "driver/support/cache.h"
#include "driver/support/process.h"
#include "driver/support/record.h"

#include <llvm/ADT/StringExtras.h>

#include <fstream>
#include <set>

namespace quern::driver {
namespace {

constexpr const char *stepLogVariable = "QUERN_STEP_LOG";

Words compilersOnPath() {
  std::set<std::string> names;
  for (const std::string &folder : searchPath()) {
    std::error_code unreadable;
    for (const fs::directory_entry &entry : fs::directory_iterator(folder, unreadable))
      if (isCompilerName(entry.path().filename()) && isFile(entry) &&
          !sameFile(entry, ownExecutable()))
        names.insert(entry.path().filename());
  }
  return {names.begin(), names.end()};
}

/// A folder of links to Quern, one with the name of each compiler. CMake records a compiler's
/// path, so the folder is never removed, and what it holds never changes.
fs::path wrapperFolder() {
  Words names = compilersOnPath();
  std::string identity = hashOf(encodeRecord(names + Words{ownExecutable()})).substr(0, 12);
  fs::path folder = Cache().folder() / ("wrappers-" + identity);
  fs::create_directory(folder);
  if (!isFile(folder / wrapperFolderMark))
    writeFile(folder / wrapperFolderMark, "");
  for (const std::string &name : names) {
    std::error_code error;
    fs::create_symlink(ownExecutable(), folder / name, error);
    if (error && error != std::errc::file_exists)
      throw Failure("cannot make " + (folder / name).string() + ": " + error.message());
  }
  return folder;
}

void reportIdleBuild(const Words &command, llvm::StringRef steps) {
  auto saw = [&](Step step) { return steps.contains(static_cast<char>(step)); };
  // A wrapper such as mpif90, asked only to compile.
  bool compileOnly = saw(Step::Compile) && llvm::is_contained(command, "-c");
  if (saw(Step::Analysis) || compileOnly)
    return;
  if (!saw(Step::Link))
    warn("no link passed through Quern, so nothing was parallelized. Either the build had nothing "
         "to link, or it names its compiler by a full path: then use FC=\"quern gfortran\" "
         "or CC=\"quern gcc\"");
  else if (!saw(Step::Compile))
    warn("no source was compiled through Quern, so nothing was parallelized. If the objects are "
         "from an earlier build, remove them and build again");
}

} // namespace

int runBuild(const Words &command, const plan::Options &options) {
  Words resolved = command;
  resolved[0] = findProgram(command[0]);
  try {
    setenv("PATH", llvm::join(Words{wrapperFolder()} + searchPath(), ":").c_str(), 1);
  } catch (const std::exception &error) {
    warn(std::string("the build stays sequential: ") + error.what());
    return run(resolved);
  }
  setenv("QUERN_FLAGS", llvm::join(spell(options), " ").c_str(), 1);
  if (std::string cache = environment("QUERN_CACHE_DIR"); !cache.empty())
    setenv("QUERN_CACHE_DIR", fs::absolute(cache).c_str(), 1);
  if (!environment(stepLogVariable).empty())
    return run(resolved);

  fs::path log = scratchFolder() / "steps";
  writeFile(log, "");
  setenv(stepLogVariable, log.c_str(), 1);
  int status = run(resolved);
  if (status == 0)
    reportIdleBuild(command, readFile(log));
  return status;
}

void noteStep(Step step) {
  if (std::string log = environment(stepLogVariable); isFile(log))
    std::ofstream(log, std::ios::app) << static_cast<char>(step);
}

} // namespace quern::driver
