#include "pace.h"

#include <algorithm>

namespace quern::runtime {
namespace {

constexpr int Timed = 48;
/// Threads that have gone to sleep take about 50 microseconds to come back.
constexpr int SettlingOnTeam = 96;
constexpr int SettlingAlone = 8;
constexpr int ShortestRest = 1024;
constexpr int LongestRest = 32768;

} // namespace

void Pace::note(std::int64_t work, std::int64_t nanoseconds) {
  if (stage == Stage::Timing || stage == Stage::Trying) {
    Sample &sample = stage == Stage::Timing ? preferred : other;
    sample = {sample.work + work, sample.nanoseconds + nanoseconds};
  }
  // On many threads, one thread may be far too slow to wait for.
  if (stage == Stage::Trying && other.nanoseconds > 2 * preferred.nanoseconds)
    decide(false);
  else if (--left > 0)
    return;
  else if (stage == Stage::Trying)
    decide(other.nanoseconds * preferred.work < preferred.nanoseconds * other.work);
  else {
    stage = static_cast<Stage>(static_cast<int>(stage) + 1);
    left = stage != Stage::Settling ? Timed : prefersTeam ? SettlingAlone : SettlingOnTeam;
  }
}

void Pace::decide(bool switches) {
  prefersTeam = prefersTeam != switches;
  left = rest = switches ? ShortestRest : std::clamp(2 * rest, ShortestRest, LongestRest);
  stage = Stage::Resting;
  preferred = other = {};
}

} // namespace quern::runtime
