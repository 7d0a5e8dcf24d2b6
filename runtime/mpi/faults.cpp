#include "faults.h"

#include "../profile/attach.h"
#include "../threads/pages.h"
#include "original.h"

#include <csignal>
#include <utility>

namespace quern::runtime::mpi {
namespace {

using Disposition = struct sigaction;

/// Null until faults are caught.
Resolver resolver = nullptr;
/// What the program takes to be the action for SIGSEGV.
Disposition second{};

int setAction(int signal, const Disposition *action, Disposition *old) {
  return QUERN_ORIGINAL("sigaction", setAction, signal, action, old);
}

const void *instructionOf(const void *context) {
  const mcontext_t &registers = static_cast<const ucontext_t *>(context)->uc_mcontext;
#if defined(__x86_64__)
  return toPointer(registers.gregs[REG_RIP]);
#else
  return toPointer(static_cast<int64_t>(registers.pc));
#endif
}

void onFault(int signal, siginfo_t *info, void *context) {
  if (info->si_code == SEGV_ACCERR &&
      resolver({reinterpret_cast<int64_t>(info->si_addr), instructionOf(context), context}))
    return;
  const Disposition action = second;
  if ((action.sa_flags & SA_RESETHAND) != 0)
    second = {};
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    setAction(signal, &action, nullptr);
    // An instruction faults again on return, but a signal that was sent has to be sent again.
    if (info->si_code <= 0)
      (void)raise(signal);
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

} // namespace

void catchFaults(Resolver resolve, bool mayChangeStack) {
  Disposition action{};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | (mayChangeStack ? SA_ONSTACK : 0);
  // A sample reads the stack, which might fault too.
  sigaddset(&action.sa_mask, profile::sampleSignal());
  setAction(SIGSEGV, &action, &second);
  resolver = resolve;
}

QUERN_STAND_IN("sigaction",
               int replaceAction(int signal, const Disposition *action, Disposition *old)) {
  if (signal != SIGSEGV || resolver == nullptr)
    return setAction(signal, action, old);
  const Disposition before = std::exchange(second, action != nullptr ? *action : second);
  if (old != nullptr)
    *old = before;
  return 0;
}

QUERN_STAND_IN("signal", sighandler_t replaceHandler(int signal, sighandler_t handler)) {
  if (signal != SIGSEGV || resolver == nullptr)
    return QUERN_ORIGINAL("signal", replaceHandler, signal, handler);
  Disposition action{};
  action.sa_handler = handler;
  return std::exchange(second, action).sa_handler;
}

/// What `signal` is called in strict ISO C.
QUERN_STAND_IN("__sysv_signal", sighandler_t replaceHandlerOnce(int signal, sighandler_t handler)) {
  if (signal != SIGSEGV || resolver == nullptr)
    return QUERN_ORIGINAL("__sysv_signal", replaceHandlerOnce, signal, handler);
  const sighandler_t before = replaceHandler(signal, handler);
  second.sa_flags = SA_RESETHAND;
  return before;
}

} // namespace quern::runtime::mpi
