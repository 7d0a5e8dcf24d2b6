#include "driver/check/tracer.h"

#include "driver/support/process.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

namespace quern::driver {
namespace {

using Use = Layer::Use;
using Registers = user_regs_struct;

constexpr std::array arguments{&Registers::rdi, &Registers::rsi, &Registers::rdx,
                               &Registers::r10, &Registers::r8,  &Registers::r9};
constexpr int none = -1;

/// An argument of a system call that is a path. The numbers are positions of arguments.
struct Operand {
  int call;
  int folder;
  int path;
  /// Nothing if it follows from `flags`, which are then those of `open`.
  std::optional<Use> use;
  bool followsLink;
  /// Otherwise they may hold AT_SYMLINK_NOFOLLOW.
  int flags = none;
};

constexpr auto operands = std::to_array<Operand>({
    {SYS_open, none, 0, {}, true, 1},
    {SYS_openat, 0, 1, {}, true, 2},
    {SYS_creat, none, 0, Use::Truncates, true},
    {SYS_truncate, none, 0, Use::Changes, true},
    {SYS_chmod, none, 0, Use::Changes, true},
    {SYS_fchmodat, 0, 1, Use::Changes, true},
    {SYS_chown, none, 0, Use::Changes, true},
    {SYS_fchownat, 0, 1, Use::Changes, true, 4},
    {SYS_utimensat, 0, 1, Use::Changes, true, 3},
    {SYS_mkdir, none, 0, Use::Creates, false},
    {SYS_mkdirat, 0, 1, Use::Creates, false},
    {SYS_mknod, none, 0, Use::Creates, false},
    {SYS_mknodat, 0, 1, Use::Creates, false},
    {SYS_symlink, none, 1, Use::Creates, false},
    {SYS_symlinkat, 1, 2, Use::Creates, false},
    {SYS_link, none, 0, Use::Changes, false},
    {SYS_link, none, 1, Use::Creates, false},
    {SYS_linkat, 0, 1, Use::Changes, false},
    {SYS_linkat, 2, 3, Use::Creates, false},
    {SYS_rename, none, 0, Use::Moves, false},
    {SYS_rename, none, 1, Use::Moves, false},
    {SYS_renameat, 0, 1, Use::Moves, false},
    {SYS_renameat, 2, 3, Use::Moves, false},
    {SYS_renameat2, 0, 1, Use::Moves, false},
    {SYS_renameat2, 2, 3, Use::Moves, false},
    {SYS_unlink, none, 0, Use::Removes, false},
    {SYS_unlinkat, 0, 1, Use::Removes, false},
    {SYS_rmdir, none, 0, Use::Moves, false},
    {SYS_stat, none, 0, Use::Reads, true},
    {SYS_lstat, none, 0, Use::Reads, false},
    {SYS_newfstatat, 0, 1, Use::Reads, true, 3},
    {SYS_statx, 0, 1, Use::Reads, true, 2},
    {SYS_statfs, none, 0, Use::Reads, true},
    {SYS_access, none, 0, Use::Reads, true},
    {SYS_faccessat, 0, 1, Use::Reads, true},
    {SYS_faccessat2, 0, 1, Use::Reads, true, 3},
    {SYS_readlink, none, 0, Use::Reads, false},
    {SYS_readlinkat, 0, 1, Use::Reads, false},
    {SYS_chdir, none, 0, Use::Reads, true},
    {SYS_execve, none, 0, Use::Reads, true},
});

/// Other ways to a file fail as they would on an older kernel.
std::vector<sock_filter> makeFilter() {
  constexpr unsigned missing = SECCOMP_RET_ERRNO | ENOSYS;
  std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0),
                                  BPF_STMT(BPF_RET | BPF_K, missing),
                                  BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  const auto answer = [&](unsigned call, unsigned action) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, action));
  };
  for (const Operand &operand : operands)
    answer(operand.call, SECCOMP_RET_TRACE);
  answer(SYS_openat2, missing);
  answer(SYS_io_uring_setup, missing);
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  return filter;
}

[[noreturn]] void beChild(const TracedCommand &command) {
  const int in = open(command.in.c_str(), O_RDONLY | O_CLOEXEC);
  const auto create = [](const fs::path &file) {
    return open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
  };
  dup2(in, STDIN_FILENO);
  dup2(create(command.out), STDOUT_FILENO);
  dup2(create(command.err), STDERR_FILENO);
  for (const auto &[name, value] : command.environment)
    setenv(name.c_str(), value.c_str(), 1);
  std::vector<sock_filter> filter = makeFilter();
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  if (ptrace(PTRACE_TRACEME, 0, 0, 0) == 0 && raise(SIGSTOP) == 0 &&
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
    execute(command.words);
  _exit(errno);
}

/// One thread, stopped as it enters a system call.
class Call {
public:
  explicit Call(pid_t thread) : thread(thread) { ptrace(PTRACE_GETREGS, thread, 0, &registers); }

  /// Returns the registers as they were, if it has changed any that must be put back.
  std::optional<Registers> redirect(Layer &layer) {
    Registers before = registers;
    bool isRedirected = false;
    try {
      for (const Operand &operand : operands)
        if (registers.orig_rax == static_cast<unsigned>(operand.call))
          isRedirected |= redirect(operand, layer);
    } catch (const std::exception &error) {
      const auto *failed = dynamic_cast<const fs::filesystem_error *>(&error);
      before.orig_rax = -1;
      before.rax = -(failed != nullptr ? failed->code().value() : EIO);
      ptrace(PTRACE_SETREGS, thread, 0, &before);
      return std::nullopt;
    }
    if (!isRedirected)
      return std::nullopt;
    ptrace(PTRACE_SETREGS, thread, 0, &registers);
    return before;
  }

private:
  bool redirect(const Operand &operand, Layer &layer) {
    fs::path path = readString(argument(operand.path));
    if (path.empty())
      return false;
    if (path.is_relative()) {
      const int folder =
          operand.folder == none ? AT_FDCWD : static_cast<int>(argument(operand.folder));
      const fs::path own = "/proc/" + std::to_string(thread);
      path =
          fs::read_symlink(folder == AT_FDCWD ? own / "cwd" : own / "fd" / std::to_string(folder)) /
          path;
    }
    const auto flags = operand.flags == none ? 0 : argument(operand.flags);
    const Use opens = (flags & O_TRUNC) != 0                 ? Use::Truncates
                      : (flags & (O_ACCMODE | O_CREAT)) != 0 ? Use::Changes
                                                             : Use::Reads;
    const bool stopsAtLink = (flags & (operand.use ? AT_SYMLINK_NOFOLLOW : O_NOFOLLOW)) != 0;
    const fs::path actual =
        layer.prepare(path, operand.use.value_or(opens), operand.followsLink && !stopsAtLink);
    if (actual == path)
      return false;
    argument(operand.path) = pushString(actual);
    return true;
  }

  unsigned long long &argument(int position) { return registers.*arguments.at(position); }

  /// Empty if it cannot be read, which the call will find too.
  std::string readString(std::uint64_t address) const {
    std::string text;
    const std::size_t skew = address % sizeof(long);
    for (address -= skew; text.find('\0', skew) == std::string::npos; address += sizeof(long)) {
      errno = 0;
      const long word = ptrace(PTRACE_PEEKDATA, thread, address, 0);
      if (errno != 0)
        return {};
      text.append(reinterpret_cast<const char *>(&word), sizeof word);
    }
    return text.c_str() + skew;
  }

  /// Puts it below the part of the stack that is in use.
  std::uint64_t pushString(std::string text) {
    constexpr std::size_t redZone = 128;
    text.resize(((text.size() / sizeof(long)) + 1) * sizeof(long));
    pushed += text.size();
    const std::uint64_t start = registers.rsp - redZone - pushed;
    for (std::size_t i = 0; i < text.size(); i += sizeof(long)) {
      long word = 0;
      std::memcpy(&word, &text[i], sizeof word);
      if (ptrace(PTRACE_POKEDATA, thread, start + i, word) != 0)
        throw Failure("no room on the stack");
    }
    return start;
  }

  pid_t thread;
  Registers registers{};
  std::size_t pushed = 0;
};

/// Interrupts each wait at least once a second, while it lasts.
class Ticker {
public:
  Ticker() {
    struct sigaction action{};
    action.sa_handler = [](int) {};
    sigaction(SIGALRM, &action, nullptr);
    const itimerval second{{1, 0}, {1, 0}};
    setitimer(ITIMER_REAL, &second, nullptr);
  }
  ~Ticker() {
    const itimerval never{};
    setitimer(ITIMER_REAL, &never, nullptr);
  }
  Ticker(const Ticker &) = delete;
  Ticker &operator=(const Ticker &) = delete;
};

class Tracer {
public:
  Tracer(pid_t root, Layer &layer) : root(root), layer(layer) {}

  /// What the command leaves running ends with it.
  std::optional<int> follow(unsigned seconds) {
    const Ticker ticker;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
    std::optional<int> result;
    bool isOver = false;
    for (int status = 0; !threads.empty();) {
      const pid_t thread = waitpid(-1, &status, __WALL);
      if (thread < 0 && errno == ECHILD)
        break;
      if (thread > 0 && WIFSTOPPED(status))
        resume(thread, status);
      else if (thread > 0 && threads.erase(thread) > 0 && thread == root && !isOver)
        result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
      isOver = result || (seconds > 0 && std::chrono::steady_clock::now() > deadline);
      for (const pid_t left : llvm::make_first_range(threads))
        if (isOver)
          kill(left, SIGKILL);
    }
    if (!hasStarted)
      throw Failure(std::string("cannot start the program under ptrace, which keeps it from "
                                "changing your files: ") +
                    std::strerror(result.value_or(0)));
    return result;
  }

private:
  void resume(pid_t thread, int status) {
    std::optional<Registers> &saved = threads[thread];
    const int event = status >> 16, stop = WSTOPSIG(status);
    int signal = 0;
    if (event == PTRACE_EVENT_SECCOMP) {
      saved = Call(thread).redirect(layer);
    } else if (event == PTRACE_EVENT_EXEC) {
      hasStarted = true;
      saved.reset();
    } else if (stop == (SIGTRAP | 0x80) && saved) {
      Registers now{};
      ptrace(PTRACE_GETREGS, thread, 0, &now);
      for (const auto argument : arguments)
        now.*argument = (*saved).*argument;
      ptrace(PTRACE_SETREGS, thread, 0, &now);
      saved.reset();
    } else if (stop == SIGSTOP) {
      ptrace(PTRACE_SETOPTIONS, thread, 0,
             PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
                 PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                 PTRACE_O_TRACEVFORK);
    } else if (event == 0) {
      signal = stop;
    }
    ptrace(saved ? PTRACE_SYSCALL : PTRACE_CONT, thread, 0, signal);
  }

  pid_t root;
  Layer &layer;
  /// For each that is in a redirected call, its registers before that.
  std::map<pid_t, std::optional<Registers>> threads{{root, std::nullopt}};
  bool hasStarted = false;
};

} // namespace

std::optional<int> runInLayer(const TracedCommand &command, Layer &layer) {
  const pid_t child = fork();
  if (child < 0)
    throw Failure(std::string("cannot start the program: ") + std::strerror(errno));
  if (child == 0)
    beChild(command);
  return Tracer(child, layer).follow(command.seconds);
}

} // namespace quern::driver
