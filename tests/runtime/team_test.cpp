#include "support.h"
#include "threads/team.h"

#include <array>
#include <atomic>
#include <cfenv>
#include <csignal>
#include <numeric>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>

namespace quern::runtime::test {
namespace {

using namespace std::chrono_literals;

/// Runs `action` once on each member: no chunk ends before all have started.
template <typename Action> void onEachMember(const Action &action) {
  const int threads = availableThreads();
  std::atomic<int> missing = threads;
  run({threads}, {shared(&missing), shared(&action)},
      [](Bound first, Bound, std::atomic<int> &absent, const Action &act) {
        for (--absent; absent > 0;)
          std::this_thread::yield();
        act(first);
      });
}

TEST(Team, JoinsOnACounterOrOnFlags) {
  std::vector<int> counts(100);
  for (int round = 1; round <= 200; ++round) {
    run({100, Forced | (round % 3 == 0 ? 0 : JoinsByFlags)}, {shared(counts.data())},
        [](Bound first, Bound last, int *count) {
          for (int64_t i = first; i <= last; ++i)
            ++count[i];
        });
    ASSERT_EQ(counts, std::vector(100, round));
  }
}

TEST(Team, HandsOnValuesThatChangeAndThoseThatDoNot) {
  constexpr int Count = 12;
  using Value = const int64_t &;
  std::array<int64_t, Count> values{};
  for (int round = 0; round < 200; ++round) {
    values[(round * 5) % Count] += round;
    const int narrow = round / 7;
    std::atomic<int64_t> total = 0;
    std::vector<Argument> arguments{shared(&total), {addressOf(&narrow), Sharing::Value, 0, 4}};
    for (const int64_t &value : values)
      arguments.push_back({addressOf(&value), Sharing::Value, 0, 8});
    run({8}, arguments,
        [](Bound first, Bound last, std::atomic<int64_t> &sum, const int &own, Value a, Value b,
           Value c, Value d, Value e, Value f, Value g, Value h, Value i, Value j, Value k,
           Value l) {
          sum += (last - first + 1) * (own + a + b + c + d + e + f + g + h + i + j + k + l);
        });
    ASSERT_EQ(total, 8 * std::reduce(values.begin(), values.end(), int64_t{narrow}));
  }
}

TEST(Team, WakesAfterSleeping) {
  for (int i = 0; i < 3; ++i) {
    std::atomic<int> count = 0;
    onEachMember([&](int64_t member) {
      std::this_thread::sleep_for(member * 5ms);
      ++count;
    });
    EXPECT_EQ(count, availableThreads());
    std::this_thread::sleep_for(10ms);
  }
}

TEST(Team, SharesTheFloatingPointEnvironment) {
  const int last = availableThreads() - 1;
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_UPWARD);
  onEachMember([&](int64_t member) {
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    if (member == last)
      std::feraiseexcept(FE_DIVBYZERO | FE_OVERFLOW);
  });
  EXPECT_EQ(std::fetestexcept(FE_DIVBYZERO | FE_OVERFLOW), FE_DIVBYZERO | FE_OVERFLOW);
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_TONEAREST);
  onEachMember([](int64_t) { EXPECT_EQ(std::fegetround(), FE_TONEAREST); });
  EXPECT_EQ(std::fetestexcept(FE_DIVBYZERO | FE_OVERFLOW), 0);
}

TEST(Team, LeavesSignalsToTheProgramsOwnThreads) {
  const auto owner = std::this_thread::get_id();
  onEachMember([&](int64_t) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGALRM) == 1, std::this_thread::get_id() != owner);
    EXPECT_EQ(sigismember(&blocked, SIGSEGV), 0);
  });
}

TEST(Team, IsNotUsedInAForkedChild) {
  onEachMember([](int64_t) {});
  const pid_t child = fork();
  if (child == 0)
    _exit(availableThreads());
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), 1);
}

class TeamDeathTest : public testing::Test {
protected:
  /// A child that is only forked would have no team.
  TeamDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  /// Iteration `stopAt` is slow to stop the program, with its number as the status. Those from
  /// `troubleFrom` on fault at once, or else try to stop too.
  static void stop(int64_t stopAt, int64_t troubleFrom, bool faults) {
    void *page = faults ? mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : nullptr;
    run({100, Forced | MayStop}, {shared(&stopAt), shared(&troubleFrom), shared(page)},
        [](Bound first, Bound last, Bound stopping, Bound trouble, volatile char *forbidden) {
          for (int64_t i = first; i <= last; ++i) {
            if (i == stopping)
              std::this_thread::sleep_for(30ms);
            else if (i < trouble)
              continue;
            else if (forbidden != nullptr)
              static_cast<void>(*forbidden);
            quern_await_turn_();
            std::exit(static_cast<int>(i));
          }
        });
  }
};

TEST_F(TeamDeathTest, TheEarliestFailureStopsTheProgram) {
  EXPECT_EXIT(stop(3, 4, false), testing::ExitedWithCode(3), "");
  EXPECT_EXIT(stop(70, 71, false), testing::ExitedWithCode(70), "");
}

TEST_F(TeamDeathTest, AFaultCountsOnlyIfNothingStopsBeforeIt) {
  EXPECT_EXIT(stop(3, 4, true), testing::ExitedWithCode(3), "");
  EXPECT_EXIT(stop(99, 60, true), testing::KilledBySignal(SIGSEGV), "");
  EXPECT_EXIT((std::signal(SIGSEGV, [](int) { _exit(42); }), stop(99, 60, true)),
              testing::ExitedWithCode(42), "");
}

} // namespace
} // namespace quern::runtime::test
