#include "threads.h"

#include "library/allocation.h"
#include "memory/memory.h"
#include "roster.h"

#include <optional>
#include <pthread.h>
#include <sys/mman.h>

extern "C" void quern_dsm_switch(void *argument, void (*function)(void *), std::int64_t top);

/// The link defines it if the program sets handlers of signals.
extern "C" [[gnu::weak]] char quern_dsm_handles_signals;

// A backtrace ends here, since going on might fault.
asm(R"(
  .text
  .type quern_dsm_switch, @function
quern_dsm_switch:
  .cfi_startproc
  .cfi_undefined %rip
  push %rbp
  mov %rsp, %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  ret
  .cfi_endproc
)");

namespace quern::runtime::dsm {
namespace {

constexpr int64_t SideStackBytes = int64_t{1} << 20;

/// Empty on a thread whose own stack is not shared.
thread_local Range sideStack;

struct Entry {
  void (*body)(void *);
  void *argument;
};

void *enter(void *given) {
  char *const side = mapOrFail({0, SideStackBytes}, PROT_READ | PROT_WRITE);
  const stack_t stack{side, 0, SideStackBytes};
  sigaltstack(&stack, nullptr);
  sideStack = {addressOf(side), addressOf(side) + SideStackBytes};
  const Entry entry = *static_cast<Entry *>(given);
  delete static_cast<Entry *>(given);
  entry.body(entry.argument);
  return nullptr;
}

/// While it lives, no handler of the program's runs, which might fault.
class Undisturbed {
public:
  Undisturbed() {
    if (&quern_dsm_handles_signals != nullptr)
      before = blockSignals();
  }
  ~Undisturbed() {
    if (before)
      pthread_sigmask(SIG_SETMASK, &*before, nullptr);
  }
  Undisturbed(const Undisturbed &) = delete;
  Undisturbed &operator=(const Undisturbed &) = delete;

private:
  std::optional<sigset_t> before;
};

} // namespace

sigset_t blockSignals() {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int caused : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPIPE})
    sigdelset(&blocked, caused);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  return before;
}

void startThread(int seat, void (*body)(void *), void *argument) {
  const Range stack = space.stackOf(roster->job.rank, seat);
  memory->reach(stack);
  const Allocating own(Pool::Own);
  // The C library puts the thread-local data there too, which COPYIN hands to other threads.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, toPointer(stack.begin), stack.size());
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, enter, new Entry{body, argument}) != 0)
    fail("cannot start a thread");
  pthread_attr_destroy(&attributes);
}

void callOnSideStack(void (*function)(void *), void *argument) {
  const OwnArithmetic own;
  const Undisturbed undisturbed;
  if (sideStack.empty() || holds(sideStack, addressOf(__builtin_frame_address(0))))
    function(argument);
  else // A diverted call reads beyond its arguments.
    quern_dsm_switch(argument, function, sideStack.end - PageBytes);
}

} // namespace quern::runtime::dsm
