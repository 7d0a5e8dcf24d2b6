#include "driver/support/supervision.h"

#include "driver/support/progress.h"
#include "driver/support/record.h"
#include "ir/part.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <map>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace quern::driver {
namespace {

using Seconds = std::chrono::duration<double>;

/// One part may take this fraction of the time limit.
constexpr int partsInLimit = 20;
constexpr std::size_t mostLeftOut = 20;

/// 0 stands for no limit.
unsigned limitIn(const char *variable, unsigned byDefault) {
  unsigned limit = 0;
  if (!environment("QUERN_DEBUG").empty())
    return 0;
  return llvm::to_integer(environment(variable), limit, 10) ? limit : byDefault;
}

/// What the child is working on, in memory that its parent shares.
struct Focus {
  std::array<char, 8192> part;
  /// The child's processor time, less what the part has taken so far. 0 between parts.
  std::atomic<double> since;
};

double processorSeconds(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0)
    clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

std::int64_t residentMegabytes(pid_t process) {
  std::int64_t pages = 0;
  std::ifstream("/proc/" + std::to_string(process) + "/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE) >> 20;
}

/// Takes the largest stack that the process's limits allow. Pages cost nothing until touched.
void runOnLargeStack(std::function<void()> work) {
  auto start = [](void *function) -> void * {
    (*static_cast<std::function<void()> *>(function))();
    return nullptr;
  };
  for (std::size_t megabytes : {2048, 256, 32}) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, megabytes << 20);
    if (pthread_t thread; pthread_create(&thread, &attributes, start, &work) == 0) {
      pthread_join(thread, nullptr);
      return;
    }
  }
  work();
}

class Supervision {
public:
  explicit Supervision(const std::function<Words()> &work) : work(work) {
    void *shared =
        mmap(nullptr, sizeof(Focus), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
      cannotStart();
    focus = static_cast<Focus *>(shared);
  }
  ~Supervision() { munmap(focus, sizeof(Focus)); }
  Supervision(const Supervision &) = delete;
  Supervision &operator=(const Supervision &) = delete;

  Words run() {
    while (const std::optional<std::string> fault = attempt()) {
      const std::string part = focus->part.data();
      if (part.empty() || leftOut.size() == mostLeftOut || !leftOut.insert(part).second)
        throw Failure(*fault);
      warn(part + " stays sequential: " + *fault);
    }
    llvm::errs() << readFile(log);
    return decodeRecord(readFile(result));
  }

private:
  [[noreturn]] static void cannotStart() {
    throw Failure(std::string("cannot start the analysis: ") + std::strerror(errno));
  }

  /// Returns what went wrong, if anything did.
  std::optional<std::string> attempt() {
    writeFile(log, "");
    new (focus) Focus{};
    std::array<int, 2> life{};
    const pid_t child = pipe2(life.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
      cannotStart();
    if (child == 0)
      beChild();
    close(life[1]);
    std::optional<std::string> excess;
    for (pollfd end{life[0], POLLIN, 0}; !excess && poll(&end, 1, progressInterval.count()) <= 0;) {
      showProgress(std::string("analysing ") + focus->part.data());
      excess = excessOf(child);
    }
    close(life[0]);
    if (excess)
      kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
      continue;
    clearProgress();
    if (isFile(result))
      return std::nullopt;
    if (isOverdue())
      throw Failure("the analysis ran past QUERN_TIME_LIMIT, " + std::to_string(seconds) + " s");
    std::string cause = llvm::StringRef(readFile(log)).trim().split('\n').first.str();
    if (cause.empty() && WIFSIGNALED(status))
      cause = strsignal(WTERMSIG(status));
    return excess.value_or("internal error in the analysis (" + cause + ")");
  }

  bool isOverdue() const {
    return seconds > 0 && std::chrono::steady_clock::now() - start > Seconds(seconds);
  }

  std::optional<std::string> excessOf(pid_t child) const {
    if (megabytes > 0 && residentMegabytes(child) > megabytes)
      return "its analysis needs more than QUERN_MEMORY_LIMIT, " + std::to_string(megabytes) +
             " MB";
    const unsigned share = llvm::divideCeil(seconds, partsInLimit);
    const double since = focus->since;
    if (isOverdue() || (share > 0 && since > 0 && processorSeconds(child) - since > share))
      return "its analysis takes more than " + std::to_string(share) +
             " s, its share of QUERN_TIME_LIMIT";
    return std::nullopt;
  }

  [[noreturn]] void beChild() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
      std::signal(signal, SIG_DFL);
    setenv("TMPDIR", folder.c_str(), 1);
    if (environment("QUERN_DEBUG").empty()) {
      int file = open(log.c_str(), O_WRONLY);
      dup2(file, STDOUT_FILENO);
      dup2(file, STDERR_FILENO);
      rlimit noCore{};
      setrlimit(RLIMIT_CORE, &noCore);
    }
    ir::supervisor.leftOut = leftOut;
    ir::supervisor.note =
        [this, spent = std::map<std::string, double>()](const std::string &part) mutable {
          // A part that throws is still the one to blame.
          if (std::uncaught_exceptions() > 0)
            return;
          const double now = processorSeconds(getpid());
          spent[focus->part.data()] = now - focus->since;
          focus->since = part.empty() ? 0 : now - spent[part];
          focus->part.at(part.copy(focus->part.data(), focus->part.size() - 1)) = '\0';
        };
    runOnLargeStack([&] {
      try {
        writeFile(result, encodeRecord(work()));
      } catch (const std::exception &error) {
        llvm::errs() << error.what() << "\n";
      }
    });
    _exit(0);
  }

  const std::function<Words()> &work;
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  const unsigned seconds = limitIn("QUERN_TIME_LIMIT", 600);
  const unsigned megabytes = limitIn("QUERN_MEMORY_LIMIT", 4096);
  const fs::path folder = scratchFolder(), result = folder / "result", log = folder / "log";
  Focus *focus = nullptr;
  std::set<std::string> leftOut;
};

} // namespace

Words runIsolated(const std::function<Words()> &work) { return Supervision(work).run(); }

} // namespace quern::driver
