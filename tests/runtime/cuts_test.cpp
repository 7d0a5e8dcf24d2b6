#include "support.h"
#include "threads/cuts.h"
#include "threads/team.h"

#include <random>

namespace quern::runtime::test {
namespace {

constexpr int64_t MiB = int64_t{1} << 20;

TEST(Cuts, CoverAnyLoop) {
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
  const auto upTo = [&](int bits) {
    return static_cast<int64_t>(random() >> (63 - random() % bits));
  };
  for (int i = 0; i < 20000; ++i) {
    const LoopShape loop{1 + upTo(40),
                         upTo(58),
                         static_cast<int64_t>(random() % 32),
                         0,
                         i % 2 == 0 ? upTo(32) : 0,
                         i % 3 == 0 ? upTo(12) : 0};
    const Cuts cuts = chooseCuts(loop, 1 + static_cast<int>(upTo(10)));
    ASSERT_EQ(cuts.begin(0), 0);
    ASSERT_EQ(cuts.begin(cuts.chunks), loop.trips);
    ASSERT_LE(cuts.chunksPerRound, MaxRegionChunks);
    for (const int64_t chunk : {int64_t{0}, cuts.chunks / 3, cuts.chunks - 1}) {
      const int64_t length = cuts.begin(chunk + 1) - cuts.begin(chunk);
      ASSERT_GT(length, 0);
      ASSERT_LE(length, cuts.longest());
      ASSERT_TRUE((loop.flags & VectorCuts) == 0 || cuts.begin(chunk) % 64 == 0);
    }
    if ((loop.flags & FixedCuts) != 0) {
      const Cuts alone = chooseCuts(loop, 1);
      ASSERT_EQ(std::pair(alone.chunks, alone.grain), std::pair(cuts.chunks, cuts.grain));
    }
  }
}

TEST(Cuts, GrowWithTheWork) {
  EXPECT_EQ(chooseCuts({1000, 20'000}, 4).chunks, 4);
  EXPECT_EQ(chooseCuts({1000, 1'000'000'000}, 4).chunks, 64);
  EXPECT_EQ(chooseCuts({1000, 1'000'000'000, Uneven}, 4).chunks, 256);
  EXPECT_EQ(chooseCuts({1000, 20'000, FixedCuts, 0, 8}, 4).chunks, 2);
  EXPECT_EQ(chooseCuts({1000, 1'000'000'000, FixedCuts, 0, 8}, 4).chunks, 384);
  EXPECT_EQ(chooseCuts({1000, 1, Forced}, 7).chunks, 7);
}

TEST(Cuts, BoundTheBuffers) {
  EXPECT_EQ(chooseCuts({1000, 100'000'000'000, 0, 0, 100 * MiB}, 4).chunks, 4);
  EXPECT_EQ(chooseCuts({1000, 100'000'000'000, FixedCuts, 0, 100 * MiB}, 4).chunks, 2);
  const Cuts terms = chooseCuts({1'000'000'000, 100'000'000'000, 0, 0, 0, 4}, 4);
  EXPECT_LE(terms.longest() * terms.chunksPerRound * 4, 4 * MiB);
}

} // namespace
} // namespace quern::runtime::test
