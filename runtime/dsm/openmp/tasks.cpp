// The names and arguments of the entries are libgomp's.
#include "tasks.h"

#include "../../threads/cuts.h"
#include "../memory/heap.h"
#include "region.h"

#include <cstring>
#include <mutex>

namespace quern::runtime::dsm {

struct TaskGroup {
  TaskGroup *outer;
  /// The tasks made inside it, and in no group of their own, that are not done.
  std::atomic<int> tasks{0};
  std::atomic<bool> isCancelled{false};
};

namespace {

using std::uint64_t;

enum TaskFlag : std::uint16_t {
  Final = 1U << 1U,
  HasDependences = 1U << 3U,
  Ascends = 1U << 8U,
  HasGrain = 1U << 9U,
  MayDefer = 1U << 10U,
  NoGroup = 1U << 11U,
  IsStrict = 1U << 14U,
};

/// A thread that finds so many for each member waiting runs its next task itself.
constexpr int MostWaiting = 64;

/// What the compiler says of a task.
struct Recipe {
  void (*body)(void *);
  void *data;
  void (*copy)(void *to, void *from);
  int64_t bytes;
  int64_t alignment;
  unsigned flags;
  bool mayDefer;
  /// Its list of addresses, if it has dependences.
  void *const *dependences = nullptr;
  /// For a part of a loop, the two indices that start its data.
  const uint64_t *bounds = nullptr;
};

std::size_t countDependences(void *const *list) {
  return list == nullptr ? 0 : addressOf(list[list[0] != nullptr ? 0 : 1]);
}

/// The short form counts all and the writers. The long one starts with 0, and counts all, the
/// writers, those that exclude each other and the readers, after which come objects of two words.
void readDependences(void *const *list, Dependence *dependences) {
  constexpr int64_t ObjectReads = 1;
  const bool isShort = list[0] != nullptr;
  const std::size_t count = countDependences(list);
  const std::size_t writers =
      isShort ? addressOf(list[1]) : addressOf(list[2]) + addressOf(list[3]);
  const std::size_t plain = isShort ? count : writers + addressOf(list[4]);
  for (std::size_t i = 0; i < count; ++i) {
    const void *const entry = list[(isShort ? 2 : 5) + i];
    const auto *const object = static_cast<void *const *>(entry);
    dependences[i] = i < plain ? Dependence{entry, i < writers}
                               : Dependence{object[0], addressOf(object[1]) != ObjectReads};
  }
}

bool conflict(const Task &a, const Task &b) {
  return std::any_of(a.dependences, a.dependences + a.dependenceCount, [&](Dependence one) {
    return std::any_of(b.dependences, b.dependences + b.dependenceCount, [&](Dependence other) {
      return one.address == other.address && (one.writes || other.writes);
    });
  });
}

bool descends(const Task *task, const Task *ancestor) {
  while (task != nullptr && task != ancestor)
    task = task->parent;
  return task != nullptr;
}

/// Under the team's lock.
void makeReady(Team &team, Task &task) {
  task.older = std::exchange(team.newest, &task);
  (task.older != nullptr ? task.older->newer : team.oldest) = &task;
  ++team.readyCount;
}

void runBody(Member &member, Task &task) {
  Task *const outer = std::exchange(member.task, &task);
  task.body(task.data);
  member.task = outer;
}

void unblockSiblings(Team &team, Task &task) {
  const std::lock_guard guard(team.tasksLock);
  Task **link = &task.parent->firstDependent;
  while (*link != &task)
    link = &(*link)->nextDependent;
  *link = task.nextDependent;
  for (Task *later = task.nextDependent; later != nullptr; later = later->nextDependent)
    if (conflict(task, *later) && --later->blockers == 0 && !later->isUndeferred)
      makeReady(team, *later);
}

void dropReference(Task *task) {
  while (--task->references == 0)
    release(std::exchange(task, task->parent));
}

void run(Member &member, Task &task) {
  Team &team = *member.team;
  if (!settings.mayCancel || !isGroupCancelled(task))
    runBody(member, task);
  if (task.dependenceCount > 0)
    unblockSiblings(team, task);
  if (task.group != nullptr)
    --task.group->tasks;
  --task.parent->children;
  const bool isCounted = !task.isUndeferred;
  dropReference(&task);
  if (isCounted) {
    team.news.add();
    team.countDown();
  }
}

/// Runs the caller's descendants meanwhile.
template <typename Condition> void workUntil(Member &member, const Condition &holds) {
  while (!holds()) {
    Team &team = *member.team;
    const std::uint32_t seen = team.news.count();
    if (!holds() && !runReadyTask(member, member.task, member.generation))
      team.news.await(team.isCrowded, seen);
  }
}

/// `dependences` counts those that it needs room for.
Task &make(const Member &member, const Recipe &recipe, std::size_t dependences) {
  const int64_t alignment = std::max<int64_t>(recipe.alignment, alignof(Task));
  const int64_t dataAt =
      roundUp(static_cast<int64_t>(sizeof(Task) + (dependences * sizeof(Dependence))), alignment);
  auto *const block = static_cast<char *>(allocateOrFail(dataAt + recipe.bytes, alignment));
  Task &parent = *member.task;
  Task &task = *new (block) Task{recipe.body,     block + dataAt,
                                 &parent,         parent.group,
                                 parent.controls, parent.isFinal || (recipe.flags & Final) != 0};
  if (recipe.copy != nullptr)
    recipe.copy(task.data, recipe.data);
  else if (recipe.bytes > 0)
    std::memcpy(task.data, recipe.data, recipe.bytes);
  if (recipe.bounds != nullptr)
    std::memcpy(task.data, recipe.bounds, 2 * sizeof *recipe.bounds);
  if (dependences > 0) {
    auto *const list = reinterpret_cast<Dependence *>(block + sizeof(Task));
    readDependences(recipe.dependences, list);
    task.dependences = list;
    task.dependenceCount = dependences;
  }
  return task;
}

/// All its earlier siblings are done by then, and all its children when it is.
void runAtOnce(Member &member, const Recipe &recipe) {
  Task &parent = *member.task;
  if (recipe.copy == nullptr && recipe.bounds == nullptr) {
    Task task{recipe.body,  recipe.data,     &parent,
              parent.group, parent.controls, parent.isFinal || (recipe.flags & Final) != 0};
    runBody(member, task);
    return;
  }
  Task &task = make(member, recipe, 0);
  runBody(member, task);
  release(&task);
}

void spawn(const Recipe &recipe) {
  Member &member = self();
  Task &parent = *member.task;
  if (settings.mayCancel && isGroupCancelled(parent))
    return;
  if (member.team == nullptr || member.team->members == 1 || parent.isFinal) {
    runAtOnce(member, recipe);
    return;
  }
  Team &team = *member.team;
  const int most = MostWaiting * team.members;
  Task &task = make(member, recipe, countDependences(recipe.dependences));
  const bool isDependent = task.dependenceCount > 0;
  // Each is compared with all of its siblings.
  if (isDependent)
    workUntil(member, [&] { return parent.children < 2 * most; });
  const bool isUndeferred = !recipe.mayDefer || (!isDependent && team.readyCount >= most);
  task.isUndeferred = isUndeferred;
  ++parent.children;
  ++parent.references;
  if (task.group != nullptr)
    ++task.group->tasks;
  if (!isUndeferred)
    ++team.pending;
  if (isDependent || !isUndeferred) {
    const std::lock_guard guard(team.tasksLock);
    Task **link = &parent.firstDependent;
    for (; isDependent && *link != nullptr; link = &(*link)->nextDependent)
      task.blockers += conflict(**link, task) ? 1 : 0;
    if (isDependent)
      *link = &task;
    if (!isUndeferred && task.blockers == 0)
      makeReady(team, task);
  }
  if (!isUndeferred) {
    team.news.add();
    return;
  }
  workUntil(member, [&] { return task.blockers == 0; });
  run(member, task);
}

void endGroup() {
  Member &member = self();
  TaskGroup *const group = member.task->group;
  workUntil(member, [&] { return group->tasks == 0; });
  member.task->group = group->outer;
  release(group);
}

void startGroup() {
  TaskGroup *&group = self().task->group;
  group = new (allocateOrFail(sizeof(TaskGroup))) TaskGroup{group};
}

/// `number` is the iterations of each task if it has a grain, and otherwise the tasks or 0.
void spawnLoop(Recipe recipe, uint64_t number, const Work &work) {
  const auto has = [&](TaskFlag flag) { return (recipe.flags & flag) != 0; };
  if (work.trips == 0)
    return;
  uint64_t tasks = number == 0 ? self().threads : number;
  const bool isExact = has(HasGrain) && has(IsStrict);
  if (has(HasGrain))
    tasks = isExact ? ((work.trips - 1) / number) + 1 : work.trips / tasks;
  tasks = std::clamp<uint64_t>(tasks, 1, work.trips);
  recipe.mayDefer = has(MayDefer);
  if (!has(NoGroup))
    startGroup();
  for (uint64_t task = 0, start = 0; task < tasks; ++task) {
    const uint64_t trips = isExact ? std::min(number, work.trips - start)
                                   : (work.trips / tasks) + (task < work.trips % tasks ? 1 : 0);
    const std::array bounds{work.indexOf(start), work.indexOf(start + trips)};
    recipe.bounds = bounds.data();
    spawn(recipe);
    start += trips;
  }
  if (!has(NoGroup))
    endGroup();
}

} // namespace

bool runReadyTask(Member &member, const Task *ancestor, uint64_t generation) {
  Team &team = *member.team;
  if (team.readyCount == 0)
    return false;
  Task *task = nullptr;
  {
    const std::lock_guard guard(team.tasksLock);
    // The oldest is likely to be the largest, and the newest to be in the cache.
    task = ancestor == nullptr ? team.oldest : team.newest;
    while (ancestor != nullptr && task != nullptr && !descends(task, ancestor))
      task = task->older;
    if (task == nullptr || (ancestor == nullptr && team.generation != generation))
      return false;
    (task->older != nullptr ? task->older->newer : team.oldest) = task->newer;
    (task->newer != nullptr ? task->newer->older : team.newest) = task->older;
    --team.readyCount;
  }
  run(member, *task);
  return true;
}

void cancelGroup(const Task &task) {
  if (task.group != nullptr)
    task.group->isCancelled = true;
}

bool isGroupCancelled(const Task &task) {
  const TaskGroup *group = task.group;
  while (group != nullptr && !group->isCancelled)
    group = group->outer;
  return group != nullptr;
}

extern "C" {

void GOMP_task(void (*body)(void *), void *data, void (*copy)(void *, void *), long bytes,
               long alignment, bool mayDefer, unsigned flags, void **dependences) {
  spawn({body, data, copy, bytes, alignment, flags, mayDefer,
         (flags & HasDependences) != 0 ? dependences : nullptr});
}

void GOMP_taskloop(void (*body)(void *), void *data, void (*copy)(void *, void *), long bytes,
                   long alignment, unsigned flags, unsigned long number, int /*priority*/,
                   long first, long end, long step) {
  spawnLoop({body, data, copy, bytes, alignment, flags, true}, number,
            Work::of(step > 0, first, end, step));
}

void GOMP_taskloop_ull(void (*body)(void *), void *data, void (*copy)(void *, void *), long bytes,
                       long alignment, unsigned flags, unsigned long number, int /*priority*/,
                       uint64_t first, uint64_t end, uint64_t step) {
  spawnLoop({body, data, copy, bytes, alignment, flags, true}, number,
            Work::of((flags & Ascends) != 0, first, end, step));
}

void GOMP_taskwait() {
  Member &member = self();
  workUntil(member, [&] { return member.task->children == 0; });
}

void GOMP_taskwait_depend(void **dependences) {
  spawn({[](void * /*data*/) {}, nullptr, nullptr, 0, 1, 0, false, dependences});
}

void GOMP_taskyield() {}
void GOMP_taskgroup_start() { startGroup(); }
void GOMP_taskgroup_end() { endGroup(); }
}

} // namespace quern::runtime::dsm
