// Threads whose stacks lie in shared memory.
//
// A fault can then strike any frame, so each also has a side stack of the process's own, on which
// faults are handled and pages are kept coherent.
#pragma once

#include <csignal>
#include <cstdint>

namespace quern::runtime::dsm {

/// Runs `body` on the stack of one of this rank's seats.
void startThread(int seat, void (*body)(void *), void *argument);

/// While it lives, arithmetic leaves the program's floating-point flags alone, and traps nothing.
class OwnArithmetic {
public:
  OwnArithmetic() { __builtin_ia32_ldmxcsr(before | NoTraps); }
  ~OwnArithmetic() { __builtin_ia32_ldmxcsr(before); }
  OwnArithmetic(const OwnArithmetic &) = delete;
  OwnArithmetic &operator=(const OwnArithmetic &) = delete;

private:
  static constexpr unsigned NoTraps = 0x1f80;
  unsigned before = __builtin_ia32_stmxcsr();
};

/// All but those that the thread causes itself. Returns the mask before.
sigset_t blockSignals();

void callOnSideStack(void (*function)(void *), void *argument);

/// Runs a copy of `work` where it does not touch shared memory, unless it does so itself. So it
/// must capture by value.
template <typename Work> std::int64_t aside(Work work) {
  struct Frame {
    Work work;
    std::int64_t result;
  } frame{work, 0};
  callOnSideStack(
      [](void *given) {
        Frame &own = *static_cast<Frame *>(given);
        Work copy = own.work;
        // Otherwise the compiler may read the original instead, and later.
        asm volatile("" : : "r"(&copy) : "memory");
        own.result = copy();
      },
      &frame);
  return frame.result;
}

/// Runs `work` on pages of the stack that hold none of the caller's variables, which other ranks
/// may be using.
template <typename Work> [[gnu::noinline]] auto onFreshPages(const Work &work) {
  char gap[2 * 4096]; // NOLINT(*-c-arrays)
  asm volatile("" : : "r"(gap));
  const auto result = [&]() __attribute__((noinline)) { return work(); }();
  asm volatile("" : : "r"(gap) : "memory");
  return result;
}

} // namespace quern::runtime::dsm
