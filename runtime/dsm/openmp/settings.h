// OpenMP's internal control variables, and the environment that they start from.
#pragma once

#include <cstdint>

namespace quern::runtime::dsm {

/// As omp_sched_t.
enum class Schedule : std::uint32_t { Static = 1, Dynamic = 2, Guided = 3, Auto = 4 };
inline constexpr std::uint32_t MonotonicBit = 0x80000000;

inline constexpr int MostActiveLevels = 255;

/// Each task has its own.
struct Controls {
  /// For the next region. 0 stands for all threads of all ranks, or in a region those of one rank.
  int threads = 0;
  int activeLevels = 1;
  std::uint32_t schedule = static_cast<std::uint32_t>(Schedule::Dynamic);
  int chunk = 1;
  int device = 0;
  bool isDynamic = false;
};

struct Settings {
  Controls controls;
  int threadLimit = INT32_MAX;
  int taskPriority = 0;
  bool mayCancel = false;
};

/// Those of rank 0, on every rank.
extern Settings settings;

void readSettings();

/// What OMP_NUM_THREADS gives a region inside so many others, or 0.
int listedThreads(int level);

/// For each thread.
std::int64_t requestedStackBytes();

} // namespace quern::runtime::dsm
