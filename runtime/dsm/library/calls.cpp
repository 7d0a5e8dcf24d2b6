#include "calls.h"

#include "../memory/heap.h"
#include "../memory/memory.h"
#include "../openmp/region.h"
#include "../roster.h"
#include "allocation.h"
#include "kernel.h"
#include "manners.h"

#include <cerrno>
#include <cstring>
#include <ctime>
#include <dirent.h>
#include <mutex>
#include <pthread.h>
#include <string>
#include <unordered_map>

namespace quern::runtime::dsm {

/// Stands for whatever arguments there are on the stack.
struct StackArguments {
  std::array<int64_t, 256> words;
};

/// Fills both registers that may hold a result.
struct Result {
  int64_t integer;
  double real;
};

struct Call {
  Result (*function)(...);
  int manner;
  std::array<int64_t, 6> integers;
  std::array<double, 8> reals;
  const StackArguments *rest;
  Result result;
  int error;
};

extern "C" {
/// The link's stubs test the first, and set the others before they jump to quern_dsm_divert.
bool quern_dsm_diverts = false;
thread_local Result (*quern_dsm_function)(...) = nullptr;
thread_local int quern_dsm_manner = 0;
}

namespace {

bool hasStarted = false;
Streams leadingStreams{};

void invoke(Call &call) {
  const auto &[a, b, c, d, e, f] = call.integers;
  const auto &x = call.reals;
  errno = call.error;
  call.result =
      call.function(a, b, c, d, e, f, x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], *call.rest);
  call.error = errno;
}

const char *sharedCopyOf(const char *text) {
  static std::mutex mutex;
  static auto &copies = *new std::unordered_map<std::string, char *>;
  const std::lock_guard guard(mutex);
  char *&copy = copies[text];
  if (copy == nullptr)
    copy = std::strcpy(static_cast<char *>(allocateOrFail(std::strlen(text) + 1)),
                       text); // NOLINT(*-insecureAPI*, *-unsafe-functions)
  return copy;
}

/// It holds until the next copy for the same `source`.
void *sharedCopyOf(const void *record, std::size_t bytes, int64_t source) {
  static std::mutex mutex;
  static auto &copies = *new std::unordered_map<int64_t, void *>;
  const std::lock_guard guard(mutex);
  void *&copy = copies[source];
  if (copy == nullptr)
    copy = allocateOrFail(std::max(sizeof(dirent), sizeof(std::tm)));
  return std::memcpy(copy, record, bytes);
}

/// The library would take the first buffer from the process's own heap.
void provideLine(char **line, std::size_t *capacity) {
  constexpr std::size_t FirstCapacity = 120;
  if (line != nullptr && capacity != nullptr && (*line == nullptr || *capacity == 0)) {
    *line = static_cast<char *>(allocateOrFail(FirstCapacity));
    *capacity = FirstCapacity;
  }
}

void perform(Call &call) {
  const auto has = [&](Manner manner) { return (call.manner & manner) != 0; };
  if (has(ReadsLine))
    provideLine(reinterpret_cast<char **>(toPointer(call.integers[0])),
                reinterpret_cast<std::size_t *>(toPointer(call.integers[1])));
  if (has(EntersKernel))
    for (const int64_t argument : call.integers)
      openForKernel({argument, argument + PageBytes});
  {
    const Allocating pool(has(UsesUnits)   ? Pool::Own
                          : has(Allocates) ? Pool::Shared
                                           : Pool::ByCaller);
    invoke(call);
  }
  int64_t &result = call.result.integer;
  const char *const record = toPointer(result);
  if (result != 0 && has(ReturnsText))
    result = addressOf(sharedCopyOf(record));
  else if (result != 0 && has(ReturnsTime))
    result =
        addressOf(sharedCopyOf(record, sizeof(std::tm), reinterpret_cast<int64_t>(call.function)));
  else if (result != 0 && has(ReturnsEntry))
    result = addressOf(sharedCopyOf(
        record,
        std::min<std::size_t>(reinterpret_cast<const dirent *>(record)->d_reclen, sizeof(dirent)),
        call.integers[0]));
}

/// On the main thread, outside any region.
void repeatOnOtherRanks(Call &call) {
  const auto repeat = [](void *given) {
    if (Call copy = *static_cast<Call *>(given);
        roster->job.rank != 0 && self().number == roster->numberAt(0))
      invoke(copy);
  };
  Region region{repeat, &call, reinterpret_cast<const void *>(call.function), nullptr,
                roster->total()};
  runRegion(region);
}

bool isForRankZero(const Call &call) {
  // Of the flags that start gfortran's description of a statement.
  constexpr std::uint32_t HasInternalUnit = 1U << 14U;
  // The handler of a fault runs on a stack that rank 0 cannot reach.
  return (call.manner & OnRankZero) != 0 && space.has(addressOf(&call)) &&
         ((call.manner & Transfers) == 0 ||
          (*reinterpret_cast<const std::uint32_t *>(toPointer(call.integers[0])) &
           HasInternalUnit) == 0);
}

void forward(Call &call) {
  const Streams own = standardStreams();
  for (int64_t &argument : call.integers)
    if (const auto *found =
            std::find(own.begin(), own.end(), static_cast<void *>(toPointer(argument)));
        found != own.end())
      argument = addressOf(leadingStreams[found - own.begin()]);
  flush();
  memory->forward(call);
  flush();
}

void *beProxy(void *given) {
  Line &line = *static_cast<Line *>(given);
  for (std::uint32_t seen = 0;; ++seen) {
    line.questions.await(true, seen);
    flush();
    perform(*line.call);
    flush();
    memory->answer(line);
  }
}

} // namespace

void startProxy(Line &line) {
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, beProxy, &line) != 0)
    fail("cannot start a thread for the input and output of another rank");
}

void startDiverting(const Streams &ofRankZero) {
  leadingStreams = ofRankZero;
  quern_dsm_diverts = roster->job.rank != 0 || quern_dsm_is_paged;
  hasStarted = roster->workers.size() > 1;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it names the caller's own arguments.
extern "C" Result quern_dsm_divert(int64_t a, int64_t b, int64_t c, int64_t d, int64_t e, int64_t f,
                                   double x0, double x1, double x2, double x3, double x4, double x5,
                                   double x6, double x7, StackArguments rest) {
  Call call{quern_dsm_function,
            quern_dsm_manner,
            {a, b, c, d, e, f},
            {x0, x1, x2, x3, x4, x5, x6, x7},
            &rest,
            {},
            errno};
  if (hasStarted && (call.manner & OnAllRanks) != 0 && leadsRanks())
    repeatOnOtherRanks(call);
  if (!hasStarted || Allocating::current == Pool::Own)
    invoke(call);
  else if (roster->job.rank != 0 && isForRankZero(call))
    forward(call);
  else
    perform(call);
  errno = call.error;
  return call.result;
}

} // namespace quern::runtime::dsm
