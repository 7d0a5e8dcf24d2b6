// List scheduling of macrotasks by their critical paths. The planner uses it too.
#pragma once

#include "../quern_runtime.h"

#include <algorithm>
#include <array>

namespace quern::runtime {

constexpr std::int64_t taskBit(int task) { return std::int64_t{1} << task; }

class Schedule {
public:
  Schedule(const Task *tasks, int count) : tasks(tasks), count(count) {
    for (int task = count - 1; task >= 0; --task) {
      levels[task] += 1 + tasks[task].work;
      total += 1 + tasks[task].work;
      for (int earlier = 0; earlier < task; ++earlier)
        if ((tasks[task].after & taskBit(earlier)) != 0)
          levels[earlier] = std::max(levels[earlier], levels[task]);
      byUrgency[task] = task;
    }
    std::sort(byUrgency.begin(), byUrgency.begin() + count,
              [&](int a, int b) { return levels[a] != levels[b] ? levels[a] > levels[b] : a < b; });
  }

  /// The task with the given rank, from 0. None comes before one that it follows.
  [[nodiscard]] int mostUrgent(int rank) const { return byUrgency[rank]; }

  /// The operations that enough threads would save, less twice those that lose their threads.
  [[nodiscard]] std::int64_t gain() const {
    std::int64_t gain = total - levels[byUrgency[0]];
    for (int task = 0; task < count; ++task)
      gain -= 2 * tasks[task].lost;
    return gain;
  }

  /// For each task, the thread on which it can start first. On a tie, that is the one that is free
  /// last, so that a task follows those that made its data.
  [[nodiscard]] std::array<int, MaxTasks> assign(int threads) const {
    std::array<int, MaxTasks> seats{};
    std::array<std::int64_t, MaxTasks> freeAt{};
    std::array<std::int64_t, MaxTasks> ends{};
    for (int rank = 0; rank < count; ++rank) {
      const int task = byUrgency[rank];
      std::int64_t readyAt = 0;
      for (int earlier = 0; earlier < task; ++earlier)
        if ((tasks[task].after & taskBit(earlier)) != 0)
          readyAt = std::max(readyAt, ends[earlier]);
      const auto rating = [&](int seat) {
        return std::pair(std::max(freeAt[seat], readyAt), -freeAt[seat]);
      };
      int &best = seats[task];
      for (int seat = 1; seat < std::min(threads, count) && tasks[task].isPinned == 0; ++seat)
        best = rating(seat) < rating(best) ? seat : best;
      freeAt[best] = ends[task] = rating(best).first + 1 + tasks[task].work;
    }
    return seats;
  }

private:
  const Task *tasks;
  int count;
  std::int64_t total = 0;
  /// The operations on the longest path from the start of each task.
  std::array<std::int64_t, MaxTasks> levels{};
  std::array<int, MaxTasks> byUrgency{};
};

} // namespace quern::runtime
