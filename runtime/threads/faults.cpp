#include "faults.h"

#include "journal.h"
#include "trial.h"
#include "turn.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

namespace quern::runtime {
namespace {

struct Fault {
  int signal;
  std::atomic<bool> deferred{false};
  struct sigaction original{};
};

std::array<Fault, 3> faults{{{SIGSEGV}, {SIGBUS}, {SIGFPE}}};

void onFault(int signal, siginfo_t *info, void * /*context*/) {
  const int savedError = errno;
  awaitEarlierChunks();
  settleTrial(signal);
  if (Journal *const inherited = Turn::inheritedJournal())
    Journal::use(inherited);
  Journal::catchUp();
  for (Fault &fault : faults) {
    if (fault.signal == signal) {
      sigaction(signal, &fault.original, nullptr);
      fault.deferred.store(false);
    }
  }
  // An instruction faults again on return, but a signal that was sent has to be sent again.
  if (info->si_code <= 0)
    (void)raise(signal);
  errno = savedError;
}

} // namespace

void deferFaults() {
  for (Fault &fault : faults) {
    if (fault.deferred.load())
      continue;
    struct sigaction action{};
    action.sa_sigaction = onFault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    fault.deferred.store(true);
    sigaction(fault.signal, &action, &fault.original);
  }
}

} // namespace quern::runtime
