// Times the parallel loops that the main thread starts. With profiling off, a timer tests one flag.
//
// Timers nest in this order: a Run has Rounds on the team, in which each member has stretches of
// Work, in which it may Wait. One that is anywhere else records nothing.
#pragma once

#include <cstdint>

namespace quern::runtime::profile {

/// Set before `main`. Only a forked child changes it later.
extern bool isOn;

/// Times its own life.
template <typename Stage> class Timer {
public:
  template <typename... Arguments>
  explicit Timer(Arguments... arguments) : started(isOn && Stage::start(arguments...)) {}
  ~Timer() {
    if (started && isOn)
      Stage::stop();
  }
  Timer(const Timer &) = delete;
  Timer &operator=(const Timer &) = delete;

private:
  bool started;
};

struct Run {
  static bool start(void (*body)());
  static void stop();
};

struct Round {
  static bool start(int threads);
  static void stop();
};

/// It must end before the member reports its chunks as done.
struct Work {
  static bool start(int member);
  static void stop();
};

struct Wait {
  static bool start();
  static void stop();
};

} // namespace quern::runtime::profile
