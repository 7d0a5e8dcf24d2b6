// Runs a graph of macrotasks: gives each its buffers and its journal, and picks the scheduler.
#include "../quern_runtime.h"

#include "../profile/timers.h"
#include "blas.h"
#include "faults.h"
#include "graph.h"
#include "journal.h"
#include "nest.h"
#include "team.h"

#include <new>

namespace quern::runtime {
namespace {

using std::int64_t;

/// Threads beyond one for each task that a team must have before one of them only schedules.
constexpr int SpareThreads = 2;

struct Context {
  const Nest &nest;
  /// One for each task, or null if they keep no output.
  Journal *journals;
};

bool runTask(const Graph &graph, int member, int task, bool isEarliest) {
  const auto &[nest, journals] = *static_cast<const Context *>(graph.context);
  Addresses addresses; // NOLINT(*-member-init): clearing it all would cost more than the call.
  nest.place(member, 0, addresses);
  for (int64_t i = 0, originals = graph.tasks[task].originals; originals != 0; ++i) {
    if (nest.arguments[i].sharing != Sharing::Private)
      continue;
    if ((originals & 1) != 0)
      addresses[i + 2] = nest.arguments[i].address;
    originals >>= 1;
  }
  // Another thread may have been told that index arrays have changed.
  quern_forget_();
  Journal *const journal = journals != nullptr ? journals + task : nullptr;
  const Turn turn(graph.done.data(), graph.mayStop ? task : 0, Turn::current(), journal);
  if (journal == nullptr)
    return nest.offer({task + 1}, false, addresses);
  Journal *const outer = Journal::use(journal);
  if (isEarliest)
    Journal::catchUp();
  const bool holds = nest.offer({task + 1}, false, addresses);
  Journal::use(outer);
  return holds;
}

Scheduler settle(Scheduler wanted, const Graph &graph, int64_t flags) {
  const int threads = (flags & Forced) != 0 ? ownCrew().size() : runningThreads();
  // A member of a group may never come, and one that waits for its turn may hold up the earliest.
  const bool canSpare =
      threads >= graph.count + SpareThreads && !ownCrew().isGroup() && !graph.mayStop;
  return wanted == Scheduler::Centralized && !canSpare ? Scheduler::Distributed : wanted;
}

} // namespace

int64_t quern_schedule_(Body body, const Scheduler *scheduler, const int64_t *leastGain,
                        const int64_t *taskCount, const Task *tasks, const int64_t *flags,
                        const int64_t *count, const Argument *arguments) {
  const auto size = static_cast<int>(*taskCount);
  const Schedule schedule(tasks, size);
  if (*count > MaxArguments || ((*flags & Forced) == 0 && schedule.gain() < *leastGain))
    return 0;
  const profile::Timer<profile::Run> timer(body);
  const SerialBlas serial((*flags & CallsBlas) != 0);
  const int threads = availableThreads() > 1 && ownCrew().formGroups() ? ownCrew().size() : 1;

  Nest nest{body, nullptr, arguments, *count, *flags, threads, false};
  Addresses unused; // NOLINT(*-member-init): it is only written.
  nest.sizes = nest.place({}, unused);
  const bool keepsOutput = *count > 0 && arguments[*count - 1].sharing == Sharing::Journal;
  const int64_t buffers = nest.sizes.ofThread * threads;
  const Lease memory(buffers + (keepsOutput ? size * int64_t{sizeof(Journal)} : 0));
  if (!memory)
    return 0;
  nest.starts.ofThread = reinterpret_cast<int64_t>(memory.data());
  auto *const journals =
      keepsOutput ? reinterpret_cast<Journal *>(memory.data() + buffers) : nullptr;
  for (int task = 0; task < size && keepsOutput; ++task)
    new (journals + task)
        Journal(reinterpret_cast<Journal::Replay>(toPointer(arguments[*count - 1].address)),
                task > 0 ? journals + task - 1 : nullptr);

  const Context context{nest, journals};
  Graph graph{tasks, size, schedule, runTask, &context, (*flags & MayStop) != 0};
  if (threads == 1) {
    runInOrder(graph);
  } else {
    if (graph.mayStop)
      deferFaults();
    runOnGroups(graph, settle(*scheduler, graph, *flags));
  }
  for (int task = 0; task < size && keepsOutput; ++task)
    journals[task].close();
  quern_forget_();
  return 1;
}

} // namespace quern::runtime
