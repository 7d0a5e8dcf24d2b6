#include "machine.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

namespace quern::runtime {
namespace {

using Line = std::array<char, 1024>;

/// The first line of a file of the cgroup `group`, or an empty one.
Line readSetting(const char *mount, const char *group, const char *name) {
  std::array<char, 2 * sizeof(Line)> path{};
  Line line{};
  if (std::snprintf(path.data(), path.size(), "%s%s/%s", mount, group, name) < 0)
    return line;
  if (std::FILE *file = std::fopen(path.data(), "re")) {
    if (std::fgets(line.data(), sizeof(Line), file) == nullptr)
      line[0] = '\0';
    (void)std::fclose(file);
  }
  return line;
}

/// The quota of one cgroup in processors, rounded up.
long ownQuota(const char *group, bool unified) {
  const char *mount = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
  const Line setting = readSetting(mount, group, unified ? "cpu.max" : "cpu.cfs_quota_us");
  char *rest = nullptr;
  const long quota = std::strtol(setting.data(), &rest, 10);
  if (quota <= 0)
    return LONG_MAX;
  const long period =
      unified ? std::strtol(rest, nullptr, 10)
              : std::strtol(readSetting(mount, group, "cpu.cfs_period_us").data(), nullptr, 10);
  return period > 0 ? (quota + period - 1) / period : LONG_MAX;
}

/// The least quota of a cgroup and those above it. Consumes `group`.
long inheritedQuota(char *group, bool unified) {
  long least = ownQuota(group, unified);
  while (char *slash = std::strrchr(group, '/')) {
    *slash = '\0';
    least = std::min(least, ownQuota(group, unified));
  }
  return least;
}

bool namesCpuController(char *controllers) {
  char *state = nullptr;
  for (const char *name = strtok_r(controllers, ",", &state); name != nullptr;
       name = strtok_r(nullptr, ",", &state))
    if (std::strcmp(name, "cpu") == 0)
      return true;
  return false;
}

long processQuota() {
  long least = LONG_MAX;
  std::FILE *file = std::fopen("/proc/self/cgroup", "re");
  if (file == nullptr)
    return least;
  // Each line is "number:controllers:group", with no controllers in the unified hierarchy.
  Line line{};
  while (std::fgets(line.data(), sizeof(Line), file) != nullptr) {
    line[std::strcspn(line.data(), "\n")] = '\0';
    char *first = std::strchr(line.data(), ':');
    char *second = first != nullptr ? std::strchr(first + 1, ':') : nullptr;
    if (second == nullptr)
      continue;
    *second = '\0';
    const bool unified = second == first + 1;
    if (unified || namesCpuController(first + 1))
      least = std::min(least, inheritedQuota(second + 1, unified));
  }
  (void)std::fclose(file);
  return least;
}

/// Has the kernel read one byte of each page.
bool probePages(char *begin, std::size_t pages, std::size_t pageBytes) {
  constexpr std::size_t Batch = 256;
  std::array<iovec, Batch> remote{};
  std::array<char, Batch> sink{};
  for (std::size_t done = 0; done < pages; done += Batch) {
    const std::size_t count = std::min(Batch, pages - done);
    for (std::size_t i = 0; i < count; ++i)
      remote[i] = {begin + ((done + i) * pageBytes), 1};
    const iovec local{sink.data(), count};
    if (process_vm_readv(getpid(), &local, 1, remote.data(), count, 0) !=
        static_cast<ssize_t>(count))
      return false;
  }
  return true;
}

} // namespace

int usableProcessors() {
  std::array<cpu_set_t, 8> mask{};
  const long allowed = sched_getaffinity(0, sizeof mask, mask.data()) == 0
                           ? CPU_COUNT_S(sizeof mask, mask.data())
                           : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(std::clamp<long>(std::min(allowed, processQuota()), 1, MaxThreads));
}

int requestedThreads() {
  const char *setting = std::getenv("OMP_NUM_THREADS");
  if (setting == nullptr)
    return 0;
  return static_cast<int>(std::clamp<long>(std::strtol(setting, nullptr, 10), 0, MaxThreads));
}

std::size_t workerStackBytes() {
  constexpr rlim_t MiB = rlim_t{1} << 20;
  rlimit stack{};
  rlimit space{};
  getrlimit(RLIMIT_STACK, &stack);
  getrlimit(RLIMIT_AS, &space);
  // Untouched stack costs only address space, which is free unless it is limited.
  if (space.rlim_cur != RLIM_INFINITY)
    return stack.rlim_cur == RLIM_INFINITY ? 64 * MiB : stack.rlim_cur + MiB;
  return stack.rlim_cur == RLIM_INFINITY ? 16384 * MiB : stack.rlim_cur + (256 * MiB);
}

bool isReadable(const char *begin, std::size_t bytes) {
  if (isReadableOnRanks != nullptr && isReadableOnRanks(begin, bytes))
    return true;
  constexpr int PopulateRead = 22; // MADV_POPULATE_READ, which older headers lack.
  const auto pageBytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t skew = reinterpret_cast<std::uintptr_t>(begin) % pageBytes;
  char *page = const_cast<char *>(begin) - skew;
  if (madvise(page, skew + bytes, PopulateRead) == 0)
    return true;
  // Kernels before 5.14 reject the advice itself.
  return errno == EINVAL && probePages(page, (skew + bytes + pageBytes - 1) / pageBytes, pageBytes);
}

} // namespace quern::runtime
