#include "threads/pace.h"

#include <gtest/gtest.h>

namespace quern::runtime {
namespace {

/// The mean time of a loop, over that of the quicker way.
double slowdown(Pace &pace, std::int64_t onTeam, std::int64_t alone) {
  constexpr int Loops = 200'000;
  std::int64_t total = 0;
  for (int loop = 0; loop < Loops; ++loop) {
    const std::int64_t size = 1 + (loop % 3);
    const std::int64_t time = size * (pace.usesTeam() ? onTeam : alone);
    pace.note(size * 20'000, pace.wantsTime() ? time : 0);
    total += time / size;
  }
  return static_cast<double>(total) / Loops / static_cast<double>(std::min(onTeam, alone));
}

TEST(Pace, FindsTheQuickerWayAndFollowsAChange) {
  Pace pace;
  EXPECT_LT(slowdown(pace, 1900, 1100), 1.02);
  EXPECT_LT(slowdown(pace, 700, 1100), 1.1);
  EXPECT_TRUE(pace.usesTeam() || pace.wantsTime());
}

TEST(Pace, LosesLittleByTryingOneThreadOfMany) {
  Pace pace;
  EXPECT_LT(slowdown(pace, 1000, 20'000), 1.03);
}

} // namespace
} // namespace quern::runtime
