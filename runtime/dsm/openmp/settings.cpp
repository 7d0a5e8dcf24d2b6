#include "settings.h"

#include "../../threads/machine.h"
#include "../roster.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <strings.h>

namespace quern::runtime::dsm {
namespace {

std::array<int, 8> threadsByLevel{};

const char *skipBlanks(const char *text) { return text + std::strspn(text, " \t"); }

const char *variable(const char *name) {
  const char *const text = std::getenv(name);
  return text != nullptr ? skipBlanks(text) : "";
}

/// Passes over `word` and the blanks after it, if `text` starts with it.
bool consume(const char *&text, const char *word) {
  const bool isThere = strncasecmp(text, word, std::strlen(word)) == 0;
  if (isThere)
    text = skipBlanks(text + std::strlen(word));
  return isThere;
}

/// Leaves `value` as it is unless there is a number of at least `least`.
void consume(const char *&text, int least, int &value) {
  char *end = nullptr;
  const long number = std::strtol(text, &end, 10);
  if (end != text && number >= least && number <= INT32_MAX)
    value = static_cast<int>(number);
  text = skipBlanks(end);
}

void readNumber(const char *name, int least, int &value) {
  const char *text = variable(name);
  consume(text, least, value);
}

bool says(const char *name, const char *word) {
  const char *text = variable(name);
  return consume(text, word);
}

void readSchedule(Controls &controls) {
  const char *text = variable("OMP_SCHEDULE");
  bool isMonotonic = consume(text, "monotonic");
  const bool hasModifier = isMonotonic || consume(text, "nonmonotonic");
  consume(text, ":");
  std::uint32_t kind = 1;
  for (const char *const name : {"static", "dynamic", "guided", "auto"}) {
    if (consume(text, name)) {
      const bool isStatic = Schedule{kind} == Schedule::Static;
      isMonotonic |= isStatic && !hasModifier;
      controls.schedule = kind | (isMonotonic ? MonotonicBit : 0);
      controls.chunk = isStatic ? 0 : 1;
      if (consume(text, ","))
        consume(text, 1, controls.chunk);
      return;
    }
    ++kind;
  }
}

} // namespace

Settings settings;

void readSettings() {
  Controls &controls = settings.controls;
  const char *text = variable("OMP_NUM_THREADS");
  for (int &threads : threadsByLevel) {
    consume(text, 1, threads);
    consume(text, ",");
  }
  if (says("OMP_NESTED", "true") || (threadsByLevel[1] != 0 && !says("OMP_NESTED", "false")))
    controls.activeLevels = MostActiveLevels;
  readNumber("OMP_MAX_ACTIVE_LEVELS", 0, controls.activeLevels);
  controls.activeLevels = std::min(controls.activeLevels, MostActiveLevels);
  controls.isDynamic = says("OMP_DYNAMIC", "true");
  readSchedule(controls);
  readNumber("OMP_DEFAULT_DEVICE", 0, controls.device);
  readNumber("OMP_THREAD_LIMIT", 1, settings.threadLimit);
  readNumber("OMP_MAX_TASK_PRIORITY", 0, settings.taskPriority);
  settings.mayCancel = says("OMP_CANCELLATION", "true");
  // No rank touches the static data before this, by which time rank 0 has filled it.
  settings = mpi::share(settings, roster->ranks()).front();
}

int listedThreads(int level) {
  return level > 0 && level < static_cast<int>(threadsByLevel.size()) ? threadsByLevel[level] : 0;
}

std::int64_t requestedStackBytes() {
  const char *text = variable("OMP_STACKSIZE");
  int size = 0;
  consume(text, 1, size);
  const int shift = consume(text, "b") ? 0 : consume(text, "m") ? 20 : consume(text, "g") ? 30 : 10;
  return std::max(std::int64_t{size} << shift, static_cast<std::int64_t>(workerStackBytes()));
}

} // namespace quern::runtime::dsm
