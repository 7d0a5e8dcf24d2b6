#include "trial.h"

#include "machine.h"

#include <csetjmp>
#include <csignal>
#include <cstring>

namespace quern::runtime {
namespace {

/// The way out of the chunk that a thread is running.
struct Exit {
  std::atomic<bool> *abandoned;
  bool abandonsAtReports;
  sigjmp_buf place;
};

thread_local Exit *current = nullptr;

} // namespace

template <typename Visit> void Trial::forEachSaved(const Visit &visit) const {
  char *copy = copies.data();
  for (std::int64_t i = 0; i < count; ++i) {
    const Argument &argument = arguments[i];
    if (argument.sharing == Sharing::Saved && argument.bytes > 0) {
      visit(toPointer(argument.address + argument.offset), copy, argument.bytes);
      copy += argument.bytes;
    }
  }
}

Trial::Trial(const Argument *arguments, std::int64_t count, std::int64_t bytes)
    : arguments(arguments), count(count), copies(bytes), ready(copies) {
  if (!ready)
    return;
  forEachSaved([&](const char *original, char *copy, std::int64_t size) {
    // An argument may take in memory that the loop never touches.
    ready = ready && isReadable(original, size);
    if (ready)
      std::memcpy(copy, original, size);
  });
}

void Trial::call(Body body, Addresses &addresses, std::int64_t passed) {
  if (abandoned.load())
    return;
  Exit exit{&abandoned, abandonsAtReports, {}};
  Exit *const outer = current;
  current = &exit;
  if (sigsetjmp(exit.place, 0) == 0)
    callBody(body, addresses, passed);
  current = outer;
}

bool Trial::finish() {
  if (!abandoned.load())
    return true;
  forEachSaved([](char *original, const char *copy, std::int64_t size) {
    // What has not changed may be read-only.
    for (std::int64_t i = 0; i < size; ++i)
      if (original[i] != copy[i])
        original[i] = copy[i];
  });
  return false;
}

void settleTrial(int signal) {
  if (current != nullptr && current->abandonsAtReports)
    current->abandoned->store(true);
  if (current == nullptr || !current->abandoned->load()) {
    current = nullptr;
    return;
  }
  if (signal != 0) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, signal);
    pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
  }
  siglongjmp(current->place, 1);
}

void quern_abandon_() {
  if (current == nullptr)
    return;
  current->abandoned->store(true);
  siglongjmp(current->place, 1);
}

} // namespace quern::runtime
