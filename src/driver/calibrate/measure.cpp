#include "driver/calibrate/measure.h"

#include "quern_runtime.h"
#include "threads/team.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>
#include <span>
#include <thread>
#include <unistd.h>

namespace quern::driver {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Action = llvm::function_ref<void()>;
using std::int64_t;

constexpr int64_t MiB = 1 << 20;

double timeOnce(Action action) {
  const Clock::time_point start = Clock::now();
  action();
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

/// The median time of an action, over batches of `batch`, with `prepare` before each.
double timeEach(int batch, Action action, Action prepare = {}) {
  std::vector<double> times;
  for (const Clock::time_point end = Clock::now() + 250ms; times.empty() || Clock::now() < end;) {
    if (prepare)
      prepare();
    times.push_back(timeOnce([&] {
      for (int i = 0; i < batch; ++i)
        action();
    }));
  }
  std::ranges::sort(times);
  return times[times.size() / 2] / batch;
}

template <typename Visit> void onEachThread(int threads, const Visit &visit, bool flags = false) {
  if (threads == 1)
    return visit(0);
  const auto run = [](const void *context, int, int chunk) {
    (*static_cast<const Visit *>(context))(chunk);
  };
  runtime::runOnTeam({run, &visit, threads, false, flags});
}

/// No thread goes on before `threads` have come.
class Meeting {
public:
  void attend(int threads) {
    const int64_t goal = (arrivals_++ / threads + 1) * threads;
    for (runtime::Patience patience(crowded_); arrivals_ < goal;)
      patience.pass();
  }

private:
  bool crowded_ = runtime::ownCrew().isCrowded();
  std::atomic<int64_t> arrivals_{0};
};

void measureTeam(int threads, Calibration &found) {
  constexpr int Batch = 100;
  Meeting everyone;
  const auto meet = [&] { onEachThread(threads, [&](int) { everyone.attend(threads); }); };
  found.start += timeOnce(meet);
  found.wake = timeEach(1, meet, [] { std::this_thread::sleep_for(5ms); });
  const auto barrier = [&](bool flags) {
    return timeEach(Batch, [&] { onEachThread(threads, [](int) {}, flags); });
  };
  found.counterBarrier = barrier(false);
  found.flagBarrier = barrier(true);

  Meeting pair;
  const auto rally = [&](int) {
    for (int i = 0; i < Batch; ++i)
      pair.attend(2);
  };
  found.handOver = timeEach(1, [&] { onEachThread(2, rally); }) / Batch;

  const int64_t trips = int64_t{16} * threads;
  const double work = 4000.0 * threads;
  const int64_t flags =
      runtime::Forced | (found.flagBarrier < found.counterBarrier ? runtime::JoinsByFlags : 0);
  const int64_t none = 0;
  const runtime::Body body = [] {};
  found.loop = timeEach(
      Batch, [&] { runtime::quern_run_(body, body, &trips, &work, &flags, &none, nullptr); });
}

/// Of loads that each wait for the one before, in an order that cannot be foreseen.
double latency(std::span<int64_t> memory) {
  constexpr std::size_t Stride = runtime::CacheLine / sizeof(int64_t);
  std::vector<int64_t> order(memory.size() / Stride);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::minstd_rand()); // NOLINT(*-seed, *-msc32-c, *-msc51-cpp)
  for (std::size_t i = 0; i < order.size(); ++i)
    memory[order[i] * Stride] = order[(i + 1) % order.size()] * static_cast<int64_t>(Stride);
  constexpr int Loads = 10'000;
  volatile int64_t position = 0;
  return timeEach(1,
                  [&] {
                    int64_t next = position;
                    for (int i = 0; i < Loads; ++i)
                      next = memory[next];
                    position = next;
                  }) /
         Loads;
}

int64_t cacheBytes(int name, int64_t usual) { return sysconf(name) > 0 ? sysconf(name) : usual; }

[[gnu::noinline]] void triad(std::span<double> memory) {
  const std::size_t length = memory.size() / 3;
  for (std::size_t i = 0; i < length; ++i)
    memory[i] = memory[length + i] + (0.5 * memory[(2 * length) + i]);
}

void measureMemory(int threads, Calibration &found) {
  const int64_t first = cacheBytes(_SC_LEVEL1_DCACHE_SIZE, MiB / 32);
  const int64_t second = cacheBytes(_SC_LEVEL2_CACHE_SIZE, MiB / 2);
  const int64_t beyond = std::clamp(4 * cacheBytes(_SC_LEVEL3_CACHE_SIZE, 0), 128 * MiB, 512 * MiB);
  const runtime::Lease memory(beyond);
  if (!memory)
    throw Failure("calibration needs " + std::to_string(beyond / MiB) + " MB of memory");

  std::array<double, 4> times{};
  const std::array sizes{first / 2, second / 2, 4 * second, beyond};
  for (std::size_t level = 0; level < sizes.size(); ++level)
    times[level] = latency({reinterpret_cast<int64_t *>(memory.data()),
                            static_cast<std::size_t>(std::min(sizes[level], beyond)) / 8});
  found.firstMiss = std::max(times[1] - times[0], 0.0);
  found.secondMiss = std::max(times[2] - times[1], 0.0);
  found.thirdMiss = std::max(times[3] - times[2], 0.0);

  const std::span numbers(reinterpret_cast<double *>(memory.data()), beyond / 8);
  std::ranges::fill(numbers, 1.0);
  const auto bandwidth = [&](int members) {
    const std::size_t share = numbers.size() / members;
    const auto stream = [&](int member) { triad(numbers.subspan(member * share, share)); };
    return static_cast<double>(beyond) / timeEach(1, [&] { onEachThread(members, stream); });
  };
  found.bandwidth = bandwidth(1);
  found.teamBandwidth = bandwidth(threads);

  // As the cost model counts a triad.
  constexpr double OperationsPerElement = 5.5;
  const std::size_t elements = static_cast<std::size_t>(first) / 64;
  found.operations = OperationsPerElement * static_cast<double>(elements) /
                     timeEach(100, [&] { triad(numbers.first(3 * elements)); });
}

} // namespace

Calibration measureMachine() {
  Calibration found;
  int threads = 1;
  const double start = timeOnce([&] { threads = runtime::availableThreads(); });
  found.threads = threads;
  if (threads > 1) {
    found.start = start;
    measureTeam(threads, found);
  }
  measureMemory(threads, found);
  return found;
}

} // namespace quern::driver
