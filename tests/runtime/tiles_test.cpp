// The tiles of a phase cover each of its points once, and run after those that they follow.
#include "support.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <vector>

namespace quern::runtime {
namespace {

using std::int64_t;

/// A point is (t, i, j), with positions (t, i + skew * t, j + skew * t).
struct Sweep {
  int64_t steps;
  int64_t side;
  int64_t skew;
  bool declines;
  std::vector<std::atomic<int>> visits;
  std::atomic<int> faults{0};

  std::atomic<int> &at(int64_t t, int64_t i, int64_t j) {
    return visits[((t * side + i) * side) + j];
  }

  void visit(int64_t t, int64_t i, int64_t j) {
    const auto isDone = [&](int64_t when, int64_t row, int64_t column) {
      return when < 0 || std::min(row, column) < 0 || std::max(row, column) >= side ||
             at(when, row, column) == 1;
    };
    if (!isDone(t - 1, i + skew, j + skew) || !isDone(t, i - 1, j) || !isDone(t, i, j - 1))
      ++faults;
    ++at(t, i, j);
  }
};

void body(const Tile *tile, int64_t *answer, Sweep *sweep) {
  if (sweep->declines && *answer == 0) {
    *answer = -1;
    return;
  }
  const auto clipped = [&](int axis, int64_t t) {
    return std::pair(std::max<int64_t>(tile->low[axis] - (sweep->skew * t), 0),
                     std::min(tile->high[axis] - (sweep->skew * t), sweep->side - 1));
  };
  for (int64_t t = tile->low[0]; t <= tile->high[0]; ++t)
    for (auto [i, lastRow] = clipped(1, t); i <= lastRow; ++i)
      for (auto [j, lastColumn] = clipped(2, t); j <= lastColumn; ++j)
        sweep->visit(t, i, j);
}

TEST(Tiles, VisitEachPointOnceAndInOrder) {
  std::mt19937 random(4); // NOLINT(*-random-generator-seed): the test must repeat.
  const auto upTo = [&](int64_t most) { return static_cast<int64_t>(random() % (most + 1)); };
  for (int round = 0; round < 300; ++round) {
    Sweep sweep{upTo(70), upTo(40), upTo(3), upTo(1) == 1};
    sweep.visits = std::vector<std::atomic<int>>(sweep.steps * sweep.side * sweep.side);
    const auto axis = [&](int64_t extent, int64_t skew) {
      const int64_t grain = 1 + upTo(4);
      return Axis{
          0, extent - 1, skew, grain, 1 + upTo(20), grain * (1 + upTo(30)), upTo(1) * Splits};
    };
    const Phase phase{
        .work = upTo(1'000'000'000),
        .bytes = upTo(100'000),
        .room = 1000,
        .rank = 3,
        .axes = {axis(sweep.steps, 0), axis(sweep.side, sweep.skew), axis(sweep.side, sweep.skew)}};
    const Argument argument{reinterpret_cast<int64_t>(&sweep), Sharing::Shared, 0, 0};
    const int64_t one = 1;
    const int64_t flags = upTo(1) * Forced | upTo(1) * FixedCuts;
    const auto run = reinterpret_cast<Body>(body);
    ASSERT_EQ(quern_tile_(run, run, &one, &phase, &flags, &one, &argument), 1);
    ASSERT_EQ(sweep.faults, 0) << "round " << round;
    ASSERT_TRUE(std::ranges::all_of(sweep.visits, [](const auto &count) { return count == 1; }))
        << "round " << round;
  }
}

} // namespace
} // namespace quern::runtime
