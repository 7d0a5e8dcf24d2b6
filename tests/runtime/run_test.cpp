#include "support.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <thread>

namespace quern::runtime::test {
namespace {

void countVisits(Bound first, Bound last, int *visits) {
  for (int64_t i = first; i <= last; ++i)
    ++visits[i];
}

double blockedSum() {
  double sum = 0;
  run(
      {100'000, FixedCuts}, {shared(&sum), {0, Sharing::Partial, 0, sizeof sum}},
      [](Bound first, Bound last, double &, double &partial) {
        partial = 0;
        for (int64_t i = first; i <= last; ++i)
          partial += 1 / static_cast<double>(i + 1);
      },
      [](Bound, Bound, double &total, double &partial) { total += partial; });
  return sum;
}

TEST(Run, RunsEachIterationOnce) {
  for (int64_t trips = 0; trips < 3000; ++trips) {
    std::vector<int> visits(trips);
    const Loop loop{trips, trips % 32, trips % 3 == 0 ? 1e9 : 10};
    ASSERT_EQ(run(loop, {shared(visits.data())}, countVisits), 1);
    ASSERT_EQ(std::ranges::count(visits, 1), trips);
  }
}

TEST(Run, GivesPrivateCopiesAndLeavesTheLastValues) {
  std::array<int, 8> table{0, 0, 0, 0, 0, 0, 0, 0};
  std::vector<int> results(500);
  for (int seed = 1; seed < 50; ++seed) {
    table[2] = seed;
    // The body sees elements 2 and 3 of the table as its elements -2 and -1.
    run({500},
        {{addressOf(&table[4]), Sharing::PrivateCopy, -8, 8},
         shared(results.data()),
         shared(&table[4])},
        [](Bound first, Bound last, volatile int *own, int *out, const int *original) {
          EXPECT_EQ(reinterpret_cast<int64_t>(own) % 64, addressOf(original) % 64);
          for (auto i = static_cast<int>(first); i <= last; ++i) {
            own[-1] = i;
            out[i] = own[-1] + own[-2];
          }
        });
    ASSERT_EQ(table[3], 499);
    for (int i = 0; i < 500; ++i)
      ASSERT_EQ(results[i], i + seed);
  }
}

TEST(Run, SumsToTheSameBitsOnOneThread) {
  const double together = blockedSum();
  EXPECT_NEAR(together, 12.0901461298634, 1e-12);
  std::thread([&] { EXPECT_EQ(blockedSum(), together); }).join();
}

TEST(Run, MergesTermsInOrder) {
  constexpr int64_t Trips = 3'000'001;
  int64_t next = 0;
  run(
      {Trips, 0}, {shared(&next), {0, Sharing::Terms, 0, 8}},
      [](Bound first, Bound last, int64_t &, int64_t *terms) {
        std::iota(terms, terms + (last - first + 1), first);
      },
      [](Bound first, Bound last, int64_t &expected, const int64_t *terms) {
        for (int64_t i = first; i <= last && terms[i - first] == expected; ++i)
          ++expected;
      });
  EXPECT_EQ(next, Trips);
}

TEST(Run, NestsWithoutSharingBuffers) {
  const double expected = blockedSum();
  run({40}, {{0, Sharing::Scratch, 0, 8}, shared(&expected)},
      [](Bound first, Bound, volatile int64_t &scratch, const double &sum) {
        scratch = first;
        EXPECT_EQ(blockedSum(), sum);
        EXPECT_EQ(int64_t{scratch}, first);
      });
}

TEST(Run, DeclinesBuffersThatDoNotPayOrCannotBeHad) {
  const auto never = [] { ADD_FAILURE() << "It ran."; };
  EXPECT_EQ(run({100, 0, 1000}, {{0, Sharing::Partial, 0, 1 << 20}}, never, never), 0);
  EXPECT_EQ(run({100}, {{0, Sharing::Scratch, 0, INT64_MAX}}, never), 0);
}

template <std::size_t> using Slot = int64_t *;

template <std::size_t... Index> void passAll(std::index_sequence<Index...> /*indices*/) {
  std::array<int64_t, sizeof...(Index)> slots{};
  run({1}, {shared(&slots[Index])...},
      [](Bound, Bound, Slot<Index>... slot) { ((*slot = Index + 1), ...); });
  for (std::size_t i = 0; i < slots.size(); ++i)
    EXPECT_EQ(slots[i], static_cast<int64_t>(i + 1));
}

TEST(Run, PassesAnyNumberOfArguments) {
  passAll(std::make_index_sequence<5>());
  passAll(std::make_index_sequence<31>());
  passAll(std::make_index_sequence<MaxArguments>());
}

} // namespace
} // namespace quern::runtime::test
