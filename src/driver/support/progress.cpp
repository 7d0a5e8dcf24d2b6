#include "driver/support/progress.h"

#include "driver/support/system.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <sys/ioctl.h>
#include <unistd.h>

namespace quern::driver {
namespace {

const auto start = std::chrono::steady_clock::now();
constexpr const char *eraseLine = "\033[K";
bool isShown = false;

/// A line that wraps could not be erased.
std::size_t room() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return (size.ws_col > 0 ? size.ws_col : 80) - 1;
}

} // namespace

void showProgress(const std::string &activity) {
  const auto seconds = (std::chrono::steady_clock::now() - start) / std::chrono::seconds(1);
  if (seconds < 1 || isQuiet() || !llvm::sys::Process::StandardErrIsDisplayed() ||
      environment("TERM") == "dumb")
    return;
  const std::string line = "quern: " + std::to_string(seconds) + " s: " + activity;
  llvm::errs() << line.substr(0, room()) + eraseLine + "\r";
  isShown = true;
}

void clearProgress() {
  if (std::exchange(isShown, false))
    llvm::errs() << eraseLine;
}

} // namespace quern::driver
