#include "graph.h"

#include "../profile/timers.h"
#include "team.h"

namespace quern::runtime {
namespace {

using std::int64_t;

constexpr int None = -1;
/// What a seat holds, if not the number of a task.
constexpr int Absent = -1;
constexpr int Idle = -2;
constexpr int Helping = -3;

int firstOf(int64_t tasks) { return __builtin_ctzll(tasks); }

/// Runs a task, and returns it together with those that it rules out.
int64_t execute(Graph &graph, int member, int task, bool isEarliest) {
  const bool holds = graph.runTask(graph, member, task, isEarliest);
  const int64_t settled =
      taskBit(task) | (holds ? graph.tasks[task].ifFails : graph.tasks[task].ifHolds);
  for (int64_t rest = settled; rest != 0; rest &= rest - 1)
    graph.done[firstOf(rest)].store(true, std::memory_order_release);
  return settled;
}

class Run {
public:
  Run(Graph &graph, Scheduler scheduler)
      : graph(graph), scheduler(scheduler), crew(ownCrew()), news(crew.groupNews()),
        all(taskBit(graph.count) - 1) {
    for (int task = 0; task < graph.count; ++task)
      pinned |= graph.tasks[task].isPinned != 0 ? taskBit(task) : 0;
    if (scheduler == Scheduler::Static)
      owners = graph.schedule.assign(crew.size());
    for (int member = 0; member < crew.size(); ++member)
      seats[member].store(member == 0 ? Idle : Absent, std::memory_order_relaxed);
  }

  /// What a member does until the graph is finished.
  void attend(int member) {
    const bool dispatches = scheduler == Scheduler::Centralized && member == crew.size() - 1;
    // The first seat starts idle, so it may have been given a task already.
    if (!dispatches && member != 0)
      becomeIdle(member);
    for (std::uint32_t seen = news.count(); settled.load() != all; seen = news.count()) {
      if (dispatches)
        dispatch();
      else if (work(member) || helpGroups(member))
        continue;
      const profile::Timer<profile::Wait> timer;
      news.await(crew.isCrowded(), seen);
    }
  }

private:
  void becomeIdle(int member) {
    seats[member].store(Idle);
    if (scheduler == Scheduler::Centralized)
      news.add();
  }

  /// The tasks that a member may start now.
  [[nodiscard]] int64_t candidates(int member) const {
    const int64_t finished = settled.load();
    const int64_t waiting = all & ~finished & ~started.load();
    int64_t ready = 0;
    for (int64_t rest = waiting; rest != 0; rest &= rest - 1)
      if ((graph.tasks[firstOf(rest)].after & ~finished) == 0)
        ready |= taskBit(firstOf(rest));
    if (member != 0)
      ready &= ~pinned;
    if (!graph.mayStop || ready == 0)
      return ready;
    // Waiting for earlier tasks cannot deadlock while the earliest is sure to get a thread.
    if (const int64_t earliest = taskBit(firstOf(~finished)); (ready & earliest) != 0)
      return earliest;
    const int64_t ownWaiting = member == 0 ? waiting & pinned : 0;
    return ownWaiting == 0 ? ready : ready & (taskBit(firstOf(ownWaiting) + 1) - 1);
  }

  [[nodiscard]] int mostUrgent(int64_t tasks) const {
    for (int rank = 0; rank < graph.count; ++rank)
      if ((tasks & taskBit(graph.schedule.mostUrgent(rank))) != 0)
        return graph.schedule.mostUrgent(rank);
    return None;
  }

  /// Costs are only estimates, so a static schedule lets a member with nothing of its own take a
  /// task whose owner is not free.
  [[nodiscard]] int choose(int member) const {
    const int64_t ready = candidates(member);
    if (scheduler != Scheduler::Static || graph.mayStop)
      return mostUrgent(ready);
    int64_t own = 0;
    int64_t stranded = 0;
    for (int64_t rest = ready; rest != 0; rest &= rest - 1) {
      const int task = firstOf(rest);
      own |= owners[task] == member ? taskBit(task) : 0;
      stranded |= seats[owners[task]].load() != Idle ? taskBit(task) : 0;
    }
    return mostUrgent(own != 0 ? own : stranded);
  }

  bool claim(int task) { return (started.fetch_or(taskBit(task)) & taskBit(task)) == 0; }

  void dispatch() {
    for (int member = 0; member < crew.size() - 1; ++member) {
      const int task = mostUrgent(candidates(member));
      if (int idle = Idle; task != None && seats[member].compare_exchange_strong(idle, task)) {
        claim(task);
        news.add();
      }
    }
  }

  /// Returns whether there may be more to do at once.
  bool work(int member) {
    const bool isGiven = scheduler == Scheduler::Centralized;
    const int task = isGiven ? seats[member].load() : choose(member);
    if (task < 0)
      return false;
    if (!isGiven && !claim(task))
      return true;
    seats[member].store(task);
    if (scheduler == Scheduler::Static && candidates(1) != 0)
      news.add();
    const bool isEarliest = firstOf(~settled.load()) == task;
    const Leadership leadership(crew.group(member));
    const int64_t finished = execute(graph, member, task, isEarliest);
    seats[member].store(Idle);
    settled.fetch_or(finished);
    news.add();
    return true;
  }

  bool helpGroups(int member) {
    // A chunk may wait for a task that only this thread can run.
    if (graph.mayStop && member == 0 && (pinned & ~settled.load()) != 0)
      return false;
    for (int distance = 1; distance < crew.size(); ++distance) {
      const int leader = (member + crew.size() - distance) % crew.size();
      Crew &group = crew.group(leader);
      const Crew::Ticket ticket = group.latest();
      if (seats[leader].load() < 0 || !group.hasChunks(ticket, distance))
        continue;
      if (int idle = Idle; !seats[member].compare_exchange_strong(idle, Helping))
        return true;
      // A task that its owner has left may now be taken by another.
      if (scheduler == Scheduler::Static && candidates(1) != 0)
        news.add();
      const FloatState own = readFloatState();
      group.help(ticket, distance);
      adoptFloatState(own);
      becomeIdle(member);
      return true;
    }
    return false;
  }

  Graph &graph;
  Scheduler scheduler;
  Crew &crew;
  Events &news;
  int64_t all;
  int64_t pinned = 0;
  std::array<int, MaxTasks> owners{};
  alignas(CacheLine) std::atomic<int64_t> started{0};
  /// Those that have finished or will not run.
  std::atomic<int64_t> settled{0};
  // NOLINTNEXTLINE(*-member-init): only those of the crew's members are set.
  std::array<std::atomic<int>, MaxThreads> seats;
};

} // namespace

void runInOrder(Graph &graph) {
  for (int task = 0; task < graph.count; ++task)
    if (!graph.done[task].load(std::memory_order_relaxed))
      execute(graph, 0, task, true);
}

void runOnGroups(Graph &graph, Scheduler scheduler) {
  Run run(graph, scheduler);
  Run *const pointer = &run;
  const auto attend = [](const void *context, int member, int /*chunk*/) {
    (*static_cast<Run *const *>(context))->attend(member);
  };
  runOnTeam({attend, static_cast<const void *>(&pointer), ownCrew().size(), false});
}

} // namespace quern::runtime
