// Runs time loops in lockstep, as generated code does, against the same steps in order.
#include "support.h"

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <vector>

namespace quern::runtime {
namespace {

using std::int64_t;
using std::uint64_t;

constexpr int64_t Margin = 40;

/// In each step, one loop reads `reach` either side of each element and sums, another goes back
/// down with that sum, and one thread sets an edge.
struct Model {
  int64_t size = 0;
  int64_t reach = 0;
  int64_t stride = 1;
  /// The first loop starts at another place in each step.
  bool moves = false;
  std::vector<uint64_t> a = std::vector<uint64_t>(size + (2 * Margin), 1);
  std::vector<uint64_t> b = a;

  [[nodiscard]] int64_t start(int64_t step) const { return Margin + (moves ? step % 7 : 0); }
  uint64_t spread(int64_t i) { return b[i] = (3 * a[i - reach]) + a[i + reach] + i; }
  void gather(int64_t i, uint64_t total) { a[i] = b[i] ^ total; }
  void setEdge() { a[Margin - 1] += a[Margin + size - 1]; }
};

void follow(int64_t stage, int64_t reach) { quern_follow_(&stage, &reach, &reach); }

void divide(int64_t stage, int64_t &first, int64_t &last, int64_t step) {
  const int64_t grain = 1;
  quern_divide_(&stage, &first, &last, &step, &grain);
}

void runStep(Model &model, int64_t step, bool folds, uint64_t &total) {
  const int64_t bytes = sizeof total;
  int64_t first = model.start(step);
  int64_t last = Margin + model.size - 1;
  divide(0, first, last, model.stride);
  follow(0, 0);
  follow(1, model.reach);
  follow(2, Anywhere);
  const auto spread = [&] {
    uint64_t part = 0;
    for (int64_t i = first; i <= last; i += model.stride)
      part += model.spread(i);
    return part;
  };
  if (folds) {
    uint64_t part = 0;
    while (quern_next_block_(&first, &last) != 0)
      quern_give_(&(part = spread()), &bytes);
    while (quern_next_parts_() != 0) {
      quern_take_(&part, &bytes);
      total += part;
    }
  } else {
    spread();
  }

  first = Margin + model.size - 1;
  last = Margin;
  divide(1, first, last, -1);
  follow(0, model.reach);
  follow(2, Anywhere);
  for (int64_t i = first; i >= last; --i)
    model.gather(i, total);

  const int64_t edge = 2;
  const StageKind solo = StageKind::Solo;
  if (step % 5 == 0 && quern_enter_(&edge, &solo) != 0) {
    follow(0, Anywhere);
    follow(1, Anywhere);
    model.setEdge();
  }
}

bool foldsIn(int64_t step) { return step % 4 < 2; }

void body(const Tile *tile, int64_t * /*answer*/, Model *model, uint64_t *total) {
  for (int64_t step = tile->low[0]; step <= tile->high[0]; ++step)
    runStep(*model, step, foldsIn(step), *total);
}

uint64_t runInOrder(Model &model, int64_t steps) {
  uint64_t total = 0;
  for (int64_t step = 1; step <= steps; ++step) {
    uint64_t sum = 0;
    for (int64_t i = model.start(step); i < Margin + model.size; i += model.stride)
      sum += model.spread(i);
    total += foldsIn(step) ? sum : 0;
    for (int64_t i = Margin; i < Margin + model.size; ++i)
      model.gather(i, total);
    if (step % 5 == 0)
      model.setEdge();
  }
  return total;
}

bool runTogether(Model &model, uint64_t &total, int64_t steps, int64_t loopWork, int64_t flags) {
  Phase phase{.work = 2 * steps * loopWork, .rank = 1, .stages = 3, .loops = 2, .folds = 1};
  phase.axes[0] = {.first = 1, .last = steps, .grain = 1};
  const std::array arguments{test::shared(&model), Argument{test::addressOf(&total),
                                                            Sharing::PrivateCopy, 0, sizeof total}};
  const int64_t phases = 1;
  const int64_t count = arguments.size();
  return quern_tile_(reinterpret_cast<Body>(body), nullptr, &phases, &phase, &flags, &count,
                     arguments.data()) != 0;
}

TEST(Lockstep, GivesWhatTheStepsInOrderGive) {
  std::mt19937 random(5); // NOLINT(*-random-generator-seed,cert-msc*)
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  for (int trial = 0; trial < 60; ++trial) {
    Model together{below(2) == 0 ? below(12) : below(900), below(3) == 0 ? below(Margin) : below(2),
                   1 + below(3), below(3) == 0};
    Model alone = together;
    const int64_t steps = 2 + below(25);
    const int64_t flags = (below(2) == 0 ? FixedCuts : 0) | (below(2) == 0 ? Forced : 0);
    uint64_t total = 0;
    ASSERT_TRUE(runTogether(together, total, steps, 5000 + below(100'000), flags));
    ASSERT_EQ(total, runInOrder(alone, steps)) << trial;
    ASSERT_EQ(together.a, alone.a) << trial;
  }
}

TEST(Lockstep, DeclinesLoopsThatAreTooShortOrTooLong) {
  Model model{10};
  uint64_t total = 0;
  EXPECT_FALSE(runTogether(model, total, 10, 100, 0));
  EXPECT_FALSE(runTogether(model, total, 10, 10'000'000, 0));
  EXPECT_EQ(model.a, Model{10}.a);
  EXPECT_TRUE(runTogether(model, total, 10, 100, Forced));
}

} // namespace
} // namespace quern::runtime
