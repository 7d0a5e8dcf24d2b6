#include "driver/profile/recording.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Errno.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace quern::driver {
namespace {

using runtime::profile::Record;

volatile std::sig_atomic_t child = 0;
/// A signal that came before `child` was known.
volatile std::sig_atomic_t earlySignal = 0;

void require(bool succeeded, const std::string &action) {
  if (!succeeded)
    throw Failure("cannot " + action + ": " + std::strerror(errno));
}

/// The program need not inherit the file, and the path has no space or colon to split LD_PRELOAD.
std::string pathOf(int file) {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
}

std::shared_ptr<Record> makeRecord(int file, const fs::path &program) {
  struct stat identity{};
  require(stat(program.c_str(), &identity) == 0, "read " + program.string());
  require(file >= 0 && ftruncate(file, sizeof(Record)) == 0, "make the profile's record");
  void *memory = mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  require(memory != MAP_FAILED, "map the profile's record");
  auto *record = static_cast<Record *>(memory);
  record->version = runtime::profile::RecordVersion;
  record->programDevice = identity.st_dev;
  record->programInode = identity.st_ino;
  return {record, [](Record *mapped) { munmap(mapped, sizeof(Record)); }};
}

void setEnvironment(int record, int sampler) {
  const auto extend = [](const char *name, const std::string &item) {
    const std::string before = environment(name);
    setenv(name, (before.empty() ? item : before + ":" + item).c_str(), 1);
  };
  setenv(runtime::profile::RecordVariable, pathOf(record).c_str(), 1);
  extend("LD_PRELOAD", pathOf(sampler));
  // AddressSanitizer otherwise refuses to start after a preloaded library.
  extend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

/// The terminal sends its own signals to the program too.
void passOn(int signal, siginfo_t *info, void * /*context*/) {
  if (child == 0)
    earlySignal = signal;
  else if (info->si_code != SI_KERNEL)
    kill(child, signal);
}

/// Returns the status as waitpid gives it.
int spawnAndWait(const fs::path &program, Words words) {
  std::map<int, struct sigaction> originals;
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM}) {
    struct sigaction action{};
    action.sa_sigaction = passOn;
    action.sa_flags = SA_SIGINFO;
    sigaction(signal, nullptr, &originals[signal]);
    if (originals[signal].sa_handler != SIG_IGN)
      sigaction(signal, &action, nullptr);
  }
  const llvm::scope_exit restore([&] {
    for (const auto &[signal, original] : originals)
      sigaction(signal, &original, nullptr);
  });
  std::vector<char *> arguments;
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t started = 0;
  errno = posix_spawn(&started, program.c_str(), nullptr, nullptr, arguments.data(), environ);
  require(errno == 0, "run " + program.string());
  child = started;
  if (earlySignal != 0)
    kill(started, earlySignal);
  int status = 0;
  require(llvm::sys::RetryAfterSignal(-1, waitpid, started, &status, 0) == started,
          "wait for " + program.string());
  return status;
}

} // namespace

Recording recordRun(const fs::path &program, const Words &words) {
  const int sampler = open(installedFile("lib/libquern_sampler.so").c_str(), O_RDONLY | O_CLOEXEC);
  require(sampler >= 0, "read the sampler");
  const int file = memfd_create("quern-profile", MFD_CLOEXEC);
  const llvm::scope_exit closeFiles([&] {
    close(sampler);
    close(file);
  });
  Recording recording{makeRecord(file, program)};
  setEnvironment(file, sampler);
  recording.begin = runtime::profile::now();
  const int status = spawnAndWait(program, words);
  recording.end = runtime::profile::now();
  unsetenv("LD_PRELOAD");
  recording.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  recording.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return recording;
}

} // namespace quern::driver
