#include "support.h"
#include "threads/schedule.h"
#include "threads/team.h"

#include <atomic>
#include <functional>
#include <random>
#include <thread>

namespace quern::runtime::test {
namespace {

using namespace std::chrono_literals;
using Action = std::function<bool(int)>;

/// `action` gets a task's position, and returns false for a branch that fails.
int64_t schedule(Scheduler scheduler, const std::vector<Task> &tasks, const Action &action,
                 int64_t flags = Forced, int64_t leastGain = 0) {
  const auto body = [](const Tile &task, int64_t &answer, const Action &act) {
    answer = act(static_cast<int>(task.phase - 1)) ? 0 : -1;
  };
  const auto size = std::ssize(tasks);
  const int64_t count = 1;
  const Argument argument = shared(&action);
  return quern_schedule_(reinterpret_cast<Body>(+body), &scheduler, &leastGain, &size, tasks.data(),
                         &flags, &count, &argument);
}

std::vector<Task> randomGraph(std::mt19937 &random) {
  std::vector<Task> tasks(1 + (random() % 12));
  for (int task = 0; task < std::ssize(tasks); ++task) {
    tasks[task].work = static_cast<int64_t>(random() % 100);
    const auto half = static_cast<int64_t>(random());
    tasks[task].after |= half & static_cast<int64_t>(random()) & (taskBit(task) - 1);
    tasks[task].isPinned = random() % 8 == 0 ? 1 : 0;
    if (task + 2 >= std::ssize(tasks) || task % 3 != 0 || random() % 2 == 0)
      continue;
    tasks[task].ifHolds = taskBit(task + 1);
    tasks[task].ifFails = taskBit(task + 2);
    tasks[task + 1].after = tasks[task + 2].after = taskBit(task);
  }
  return tasks;
}

class Tasks : public testing::TestWithParam<Scheduler> {};

TEST_P(Tasks, KeepToTheirConditions) {
  std::mt19937 random(5); // NOLINT(*-random-generator-seed, *-msc32-c, *-msc51-cpp): repeatable.
  const auto caller = std::this_thread::get_id();
  for (int round = 0; round < 300; ++round) {
    const std::vector<Task> tasks = randomGraph(random);
    const auto outcomes = static_cast<int64_t>(random());
    int64_t skipped = 0;
    for (int task = 0; task < std::ssize(tasks); ++task)
      skipped |= (outcomes & taskBit(task)) != 0 ? tasks[task].ifFails : tasks[task].ifHolds;
    std::vector<int> runs(tasks.size());
    const auto act = [&](int task) {
      for (int earlier = 0; earlier < task; ++earlier)
        if ((tasks[task].after & ~skipped & taskBit(earlier)) != 0)
          EXPECT_EQ(runs[earlier], 1);
      EXPECT_TRUE(tasks[task].isPinned == 0 || std::this_thread::get_id() == caller);
      ++runs[task];
      return (outcomes & taskBit(task)) != 0;
    };
    ASSERT_EQ(schedule(GetParam(), tasks, act, Forced | (round % 3 == 0 ? MayStop : 0)), 1);
    for (int task = 0; task < std::ssize(tasks); ++task)
      EXPECT_EQ(runs[task], (skipped & taskBit(task)) != 0 ? 0 : 1);
  }
}

TEST_P(Tasks, KeepATaskThatIsGivenBeforeTheCallerLooks) {
  int runs = 0;
  for (int round = 0; round < 3000; ++round)
    schedule(GetParam(), std::vector<Task>(1), [&](int) { return ++runs > 0; });
  EXPECT_EQ(runs, 3000);
}

TEST_P(Tasks, RunAtTheSameTime) {
  const int width = std::min(availableThreads(), 3);
  std::atomic<int> missing = width;
  schedule(GetParam(), std::vector<Task>(width), [&](int) {
    for (--missing; missing > 0;)
      std::this_thread::yield();
    return true;
  });
  EXPECT_EQ(missing, 0);
}

TEST_P(Tasks, StartOnceWhatTheyAwaitIsRuledOut) {
  if (availableThreads() < 2)
    GTEST_SKIP();
  // 2 follows 0, which does not end before 3 has run. 3 follows 2, which 1 rules out.
  const std::vector<Task> tasks{{.work = 9},
                                {.ifHolds = taskBit(2)},
                                {.after = taskBit(0) | taskBit(1)},
                                {.after = taskBit(2)}};
  std::atomic<bool> lastRan = false;
  schedule(GetParam(), tasks, [&](int task) {
    while (task == 0 && !lastRan)
      std::this_thread::yield();
    lastRan = lastRan || task == 3;
    return task != 1;
  });
  EXPECT_TRUE(lastRan);
}

TEST_P(Tasks, GetHelpFromIdleThreads) {
  if (availableThreads() < 2)
    GTEST_SKIP();
  std::atomic<int> missing = 2;
  schedule(GetParam(), std::vector<Task>(2), [&](int task) {
    // The helpers must also wake for it.
    std::this_thread::sleep_for(task * 5ms);
    if (task == 1)
      run({2}, {shared(&missing)}, [](Bound, Bound, std::atomic<int> &absent) {
        for (--absent; absent > 0;)
          std::this_thread::yield();
      });
    return true;
  });
  EXPECT_EQ(missing, 0);
}

TEST_P(Tasks, NestWithLoopsInside) {
  constexpr int Width = 3;
  constexpr int64_t Length = 500;
  const std::vector<Task> tasks(Width);
  std::vector<int64_t> data(Length * Width * Width);
  const auto body = [](Bound first, Bound last, int64_t *part, int64_t &index) {
    for (index = first; index <= last; ++index)
      ++part[index];
  };
  for (int round = 0; round < 30; ++round)
    schedule(GetParam(), tasks, [&](int outer) {
      return schedule(GetParam(), tasks, [&](int inner) {
               int64_t own = 0;
               return run({Length},
                          {shared(&data[((outer * Width) + inner) * Length]),
                           {addressOf(&own), Sharing::Private, 0, 8}},
                          body) != 0;
             }) != 0;
    });
  EXPECT_EQ(data, std::vector<int64_t>(data.size(), 30));
}

TEST_P(Tasks, CanAllWaitForTheirTurn) {
  std::vector<Task> tasks(9);
  for (int task = 0; task < std::ssize(tasks); ++task)
    tasks[task] = {.work = task, .isPinned = task % 4 == 1 ? 1 : 0};
  std::vector<int> order;
  const auto act = [&](int task) {
    quern_await_turn_();
    order.push_back(task);
    return true;
  };
  schedule(GetParam(), tasks, act, Forced | MayStop);
  EXPECT_EQ(order, (std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8}));
}

INSTANTIATE_TEST_SUITE_P(All, Tasks,
                         testing::Values(Scheduler::Static, Scheduler::Distributed,
                                         Scheduler::Centralized));

TEST(Schedule, DeclinesWhatSavesTooLittle) {
  const auto act = [](int) { return true; };
  EXPECT_EQ(schedule(Scheduler::Static, {{.work = 900}, {.work = 200}}, act, 0, 100), 1);
  EXPECT_EQ(schedule(Scheduler::Static, {{.work = 900}, {.work = 50}}, act, 0, 100), 0);
  EXPECT_EQ(schedule(Scheduler::Static, {{900}, {.work = 900, .after = 1}}, act, 0, 100), 0);
  EXPECT_EQ(schedule(Scheduler::Static, {{900}, {.work = 900, .lost = 450}}, act, 0, 100), 0);
}

TEST(Schedule, PutsTheCriticalPathOnOneThread) {
  const std::vector<Task> tasks{{30}, {30}, {20}, {.work = 50, .after = taskBit(2)}};
  const auto seats = Schedule(tasks.data(), 4).assign(2);
  EXPECT_EQ(std::vector(seats.begin(), seats.begin() + 4), (std::vector{1, 1, 0, 0}));
}

} // namespace
} // namespace quern::runtime::test
