// How a thread waits for another: it spins, then yields, then sleeps.
#pragma once

#include <atomic>
#include <cstdint>

namespace quern::runtime {

/// Tells the processor that this is a spin loop.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("isb");
#endif
}

/// Paces one wait.
class Patience {
public:
  /// `crowded` says that there are more threads than processors, so that spinning delays others.
  explicit Patience(bool crowded) : crowded(crowded) {}
  /// Lets a moment pass. Returns false once it is time to sleep.
  bool pass();

private:
  bool crowded;
  unsigned spins = 0;
  std::int64_t startNanoseconds = 0;
};

/// Lets threads sleep until a condition holds, at the price of one load when none does.
///
/// The condition must be written and read with sequential consistency. A sole waiter never misses a
/// ring. One of several may sleep on until the next.
class Bell {
public:
  template <typename Condition> void await(bool crowded, const Condition &holds) {
    for (Patience patience(crowded); !holds();) {
      if (patience.pass())
        continue;
      do {
        hasSleeper.store(1);
        if (holds())
          return;
        sleep();
      } while (!holds());
    }
  }

  /// To be called after making the condition true.
  void ring() {
    if (hasSleeper.load() != 0)
      wakeAll();
  }

private:
  void sleep();
  void wakeAll();

  std::atomic<std::uint32_t> hasSleeper{0};
};

/// A count of events, for which any number of threads may wait.
class Events {
public:
  [[nodiscard]] std::uint32_t count() const { return events.load(); }
  void add();
  /// Returns once the count differs from `seen`.
  void await(bool crowded, std::uint32_t seen);
  /// Likewise, without spinning first.
  void sleep(std::uint32_t seen);

private:
  std::atomic<std::uint32_t> events{0};
  std::atomic<std::uint32_t> sleepers{0};
};

} // namespace quern::runtime
