// Finds out, by trying both now and then, whether short loops are quicker on the team or on one
// thread. That depends on how far apart the processors are, which can change while a program runs.
// All short loops switch together, since they pass their data to each other through the caches.
#pragma once

#include "../profile/record.h"

#include <cstdint>

namespace quern::runtime {

class Pace {
public:
  /// A loop with more work always gains from threads.
  static constexpr std::int64_t MostWork = 400'000;

  /// It lets so many loops pass before it first times them.
  explicit constexpr Pace(int firstRest = 256) : left(firstRest) {}

  /// For the next short loop.
  [[nodiscard]] bool usesTeam() const { return prefersTeam != (stage >= Stage::Settling); }
  [[nodiscard]] bool wantsTime() const { return stage != Stage::Resting; }
  /// After each short loop. `nanoseconds` counts only if it was wanted.
  void note(std::int64_t work, std::int64_t nanoseconds);

private:
  /// The way that it prefers is timed, and then the other, once the caches and threads have
  /// adapted.
  enum class Stage : std::uint8_t { Resting, Timing, Settling, Trying };

  struct Sample {
    std::int64_t work = 0;
    std::int64_t nanoseconds = 0;
  };

  void decide(bool switches);

  bool prefersTeam = true;
  Stage stage = Stage::Resting;
  /// The loops left in this stage, and those in the last rest.
  int left;
  int rest = 0;
  Sample preferred;
  Sample other;
};

/// Times one run of a loop for a Pace, if it `counts`.
class Lap {
public:
  Lap(Pace &pace, std::int64_t work, bool counts)
      : pace(pace), work(work), counts(counts),
        start(counts && pace.wantsTime() ? profile::now() : 0) {}
  ~Lap() {
    if (counts)
      pace.note(work, start != 0 ? profile::now() - start : 0);
  }
  Lap(const Lap &) = delete;
  Lap &operator=(const Lap &) = delete;

  [[nodiscard]] bool usesTeam() const { return !counts || pace.usesTeam(); }

private:
  Pace &pace;
  std::int64_t work;
  bool counts;
  std::int64_t start;
};

} // namespace quern::runtime
