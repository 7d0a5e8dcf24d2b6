// OpenMP's routines other than those for locks. Fortran's end in an underscore and take addresses,
// and with 8-byte integers end in `_8_`. There are no devices, and no places.
#include "../roster.h"
#include "region.h"

#include <ctime>

namespace quern::runtime::dsm {
namespace {

Controls &controls() { return self().task->controls; }

int narrow(int64_t value) {
  return static_cast<int>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
}

/// The caller's region at a level, and its ancestor's number there. Null if there is none.
const Region *regionAt(int level, int &number) {
  const Region *region = self().region;
  number = self().number;
  if (level < 0 || level > region->level)
    return nullptr;
  for (; region->level > level; region = region->outer)
    number = region->outerNumber;
  return region;
}

int ancestorNumber(int level) {
  int number = 0;
  return regionAt(level, number) != nullptr ? number : -1;
}

int teamSize(int level) {
  int number = 0;
  const Region *const region = regionAt(level, number);
  return region != nullptr ? region->threads : -1;
}

void setSchedule(std::uint32_t schedule, int chunk) {
  const auto kind = Schedule{schedule & ~MonotonicBit};
  if (kind < Schedule::Static || kind > Schedule::Auto)
    return;
  controls().schedule = schedule;
  if (kind != Schedule::Auto)
    controls().chunk = std::max(chunk, kind == Schedule::Static ? 0 : 1);
}

void setNested(bool isNested) {
  int &levels = controls().activeLevels;
  levels = isNested ? MostActiveLevels : std::min(levels, 1);
}

double resolution() {
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC, &tick);
  return static_cast<double>(tick.tv_sec) + (static_cast<double>(tick.tv_nsec) / 1e9);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define QUERN_GET(Result, name, value)                                                             \
  Result omp_##name() { return value; }                                                            \
  Result omp_##name##_() { return value; }
/// `action` uses the integer `value`.
#define QUERN_TAKE(Result, name, action)                                                           \
  Result omp_##name([[maybe_unused]] int value) { return static_cast<Result>(action); }            \
  Result omp_##name##_(const int *value) { return omp_##name(*value); }                            \
  Result omp_##name##_8_(const int64_t *value) { return omp_##name(narrow(*value)); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

QUERN_GET(int, get_thread_num, self().number)
QUERN_GET(int, get_num_threads, self().threads)
QUERN_GET(int, get_max_threads, defaultThreads())
QUERN_GET(int, get_num_procs, roster->processors)
QUERN_GET(int, get_thread_limit, settings.threadLimit)
QUERN_GET(int, in_parallel, self().region->activeLevel > 0)
QUERN_GET(int, in_final, self().task->isFinal)
QUERN_GET(int, get_dynamic, controls().isDynamic)
QUERN_GET(int, get_nested, controls().activeLevels > std::max(self().region->activeLevel, 1))
QUERN_GET(int, get_level, self().region->level)
QUERN_GET(int, get_active_level, self().region->activeLevel)
QUERN_GET(int, get_max_active_levels, controls().activeLevels)
QUERN_GET(int, get_supported_active_levels, MostActiveLevels)
QUERN_GET(int, get_cancellation, settings.mayCancel)
QUERN_GET(int, get_max_task_priority, settings.taskPriority)
QUERN_GET(double, get_wtime, mpi::seconds())
QUERN_GET(double, get_wtick, resolution())
QUERN_GET(int, get_proc_bind, 0)
QUERN_GET(int, get_num_places, 0)
QUERN_GET(int, get_place_num, -1)
QUERN_GET(int, get_partition_num_places, 0)
QUERN_GET(int, get_default_device, controls().device)
QUERN_GET(int, get_num_devices, 0)
QUERN_GET(int, get_initial_device, 0)
QUERN_GET(int, get_device_num, 0)
QUERN_GET(int, is_initial_device, 1)
QUERN_GET(int, get_num_teams, 1)
QUERN_GET(int, get_team_num, 0)

QUERN_TAKE(void, set_num_threads, controls().threads = std::max(value, 1))
QUERN_TAKE(void, set_dynamic, controls().isDynamic = value != 0)
QUERN_TAKE(void, set_nested, setNested(value != 0))
QUERN_TAKE(void, set_max_active_levels,
           controls().activeLevels = value < 0 ? controls().activeLevels
                                               : std::min(value, MostActiveLevels))
QUERN_TAKE(void, set_default_device, controls().device = std::max(value, 0))
QUERN_TAKE(int, get_ancestor_thread_num, ancestorNumber(value))
QUERN_TAKE(int, get_team_size, teamSize(value))
QUERN_TAKE(int, get_place_num_procs, 0)

void omp_get_place_proc_ids() {}
void omp_get_place_proc_ids_() {}
void omp_get_place_proc_ids_8_() {}
void omp_get_partition_place_nums() {}
void omp_get_partition_place_nums_() {}
void omp_get_partition_place_nums_8_() {}

void omp_set_schedule(std::uint32_t schedule, int chunk) { setSchedule(schedule, chunk); }
void omp_set_schedule_(const std::uint32_t *schedule, const int *chunk) {
  setSchedule(*schedule, *chunk);
}
void omp_set_schedule_8_(const std::uint32_t *schedule, const int64_t *chunk) {
  setSchedule(*schedule, narrow(*chunk));
}

void omp_get_schedule(std::uint32_t *schedule, int *chunk) {
  *schedule = controls().schedule;
  *chunk = controls().chunk;
}
void omp_get_schedule_(std::uint32_t *schedule, int *chunk) {
  *schedule = controls().schedule & ~MonotonicBit;
  *chunk = controls().chunk;
}
void omp_get_schedule_8_(std::uint32_t *schedule, int64_t *chunk) {
  int own = 0;
  omp_get_schedule_(schedule, &own);
  *chunk = own;
}
}

} // namespace quern::runtime::dsm
