// Joins the ranks before any of the user's code runs, and lets them go after all of it.
//
// The thread that the process starts with has a stack that cannot be shared. So it stays behind to
// serve the other ranks, and on rank 0 a new one runs the program, constructors and all.
#include "../profile/attach.h"
#include "../threads/float_state.h"
#include "../threads/team.h"
#include "library/allocation.h"
#include "memory/hardware.h"
#include "memory/heap.h"
#include "node.h"
#include "openmp/region.h"
#include "pages/paged.h"
#include "threads.h"

#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <string>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {
int __real___libc_start_main(void *main, int count, char **words, void *init, void *fini,
                             void *loaderFini, void *stackEnd);
/// The link defines it if all the program's atomic operations and flushes reach the runtime.
[[gnu::weak]] extern char quern_dsm_is_fit_for_pages;
}
// NOLINTEND(bugprone-reserved-identifier)

namespace quern::runtime::dsm {
namespace {

/// What each rank tells all others.
struct Greeting {
  int host;
  bool wantsPages;
  bool isProfiled;
  pid_t process;
  int file;
  ino_t inode;
  int64_t programEnd;
  int64_t stackBytes;
  int64_t memoryBytes;
  Streams streams;
  cpu_set_t processors;
};

struct Program {
  void *main;
  int count;
  char **words;
  void *init;
  void *fini;
  void *loaderFini;
  void *stackEnd;
};

Program program;
Tally *tally = nullptr;
Events ended;

bool wantsPages() {
  const char *const setting = std::getenv("QUERN_DSM");
  if (setting == nullptr || *setting == '\0')
    return false;
  if (std::strcmp(setting, "pages") != 0) {
    (void)std::fprintf(stderr, "quern: error: QUERN_DSM takes pages or nothing, not '%s'\n",
                       setting);
    _exit(EXIT_FAILURE);
  }
  return true;
}

ino_t inodeOf(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 ? status.st_ino : 0;
}

Greeting greet(int file) {
  struct sysinfo machine{};
  sysinfo(&machine);
  Greeting own{quern_mpi_first_neighbour(),
               wantsPages(),
               profile::attach() != nullptr,
               getpid(),
               file,
               inodeOf(file),
               static_cast<int64_t>(profile::programImage().end),
               requestedStackBytes(),
               static_cast<int64_t>((machine.totalram + machine.totalswap) * machine.mem_unit),
               standardStreams(),
               {}};
  sched_getaffinity(0, sizeof own.processors, &own.processors);
  return own;
}

/// Rank 0's file if every rank can open it, and otherwise -1.
int openCommonFile(const std::vector<Greeting> &all) {
  const Greeting &first = all.front();
  if (std::any_of(all.begin(), all.end(), [](const Greeting &other) { return other.host != 0; }))
    return -1;
  const std::string path =
      "/proc/" + std::to_string(first.process) + "/fd/" + std::to_string(first.file);
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  const std::vector<ino_t> inodes = mpi::share(inodeOf(file), static_cast<int>(all.size()));
  if (std::all_of(inodes.begin(), inodes.end(), [&](ino_t inode) { return inode == first.inode; }))
    return file;
  close(file);
  return -1;
}

/// By the first rank of each host, those that any of its ranks may use.
std::vector<cpu_set_t> processorsOfHosts(const std::vector<Greeting> &all) {
  std::vector<cpu_set_t> sets(all.size());
  for (const Greeting &rank : all)
    CPU_OR(&sets[rank.host], &sets[rank.host], &rank.processors);
  return sets;
}

/// The first rank of each host takes over the threads and processors of the others, so that no
/// pages are sent within a host.
void mergeHosts(mpi::Job &job, const std::vector<Greeting> &all, const cpu_set_t &processors) {
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    const int threads = std::exchange(job.threads[rank], 0);
    job.threads[all[rank].host] += threads;
  }
  sched_setaffinity(0, sizeof processors, &processors);
}

void keepToRankZero(mpi::Job &job) {
  if (job.rank == 0 && std::any_of(job.threads.begin() + 1, job.threads.end(),
                                   [](int threads) { return threads > 0; }))
    (void)std::fputs(
        "quern: warning: only rank 0 works, since some of the program's code cannot run on pages\n",
        stderr);
  std::fill(job.threads.begin() + 1, job.threads.end(), 0);
}

/// Sets up the roster, the space and its memory.
void joinRanks() {
  // A thread that gave way inside MPI would keep the others of its rank from the pages.
  if (wantsPages())
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", 1);
  mpi::Job job = mpi::Job::join();
  const auto ranks = static_cast<int>(job.threads.size());
  const int own = makeFile();
  if (own < 0 || ranks > MaxRanks)
    mpi::fail(own < 0 ? "cannot make a file for the shared memory" : "there are too many ranks");
  const std::vector<Greeting> all = mpi::share(greet(own), ranks);
  const Greeting &first = all.front();
  if (all[job.rank].programEnd != first.programEnd)
    mpi::fail("the ranks run different programs");
  const int common = first.wantsPages || ranks == 1 ? -1 : openCommonFile(all);
  const std::vector<cpu_set_t> sets = processorsOfHosts(all);
  int processors = 0;
  for (const cpu_set_t &set : sets)
    processors += CPU_COUNT(&set);
  if (common < 0 && !first.wantsPages)
    mergeHosts(job, all, sets[all[job.rank].host]);
  if (common < 0 && &quern_dsm_is_fit_for_pages == nullptr)
    keepToRankZero(job);
  if (job.threads[job.rank] > 0)
    sizeTeam(std::min(job.threads[job.rank], MaxThreads), job.isCrowded);
  roster = new Roster(std::move(job), processors);

  const auto workers = static_cast<int>(roster->workers.size());
  const bool isPaged = common < 0 && workers > 1 && roster->own() > 0;
  space = Space::plan(ranks, roster->mostThreads, first.stackBytes);
  space.map(isPaged ? own : common, isPaged || roster->job.rank == 0);
  quern_dsm_is_paged = isPaged;
  quern_dsm_is_watched = isPaged || (workers > 1 && roster->job.isCrowded);
  tally = new Tally(first.isProfiled);
  memory = isPaged ? makePagedMemory(own, *tally) : makeHardwareMemory();
  close(own);
  close(common);
  openHeap(first.memoryBytes * (isPaged ? workers : 1));
  startDiverting(first.streams);
}

bool resolve(const mpi::Fault &fault) {
  constexpr greg_t ByJump = 16;
  const auto &registers = static_cast<const ucontext_t *>(fault.context)->uc_mcontext.gregs;
  const bool mayRun = space.runsStacks && holds(Stacks, fault.address);
  if (!space.has(fault.address) || ((registers[REG_ERR] & ByJump) != 0 && !mayRun))
    return false;
  const int savedError = errno;
  const Range area = space.areaOf(fault.address);
  const bool isResolved = !area.empty() && memory->resolve(fault, area);
  errno = savedError;
  return isResolved;
}

void runProgram(void * /*unused*/) {
  auto **words =
      static_cast<char **>(allocateOrFail(sizeof(char *) * (program.count + 1), 1, true));
  for (int i = 0; i < program.count; ++i) {
    const std::size_t bytes = std::strlen(program.words[i]) + 1;
    words[i] = static_cast<char *>(std::memcpy(allocateOrFail(bytes), program.words[i], bytes));
  }
  becomeMainThread();
  if (void *const sample = dlsym(RTLD_DEFAULT, "quern_sample_this_thread"))
    reinterpret_cast<void (*)()>(sample)();
  __real___libc_start_main(program.main, program.count, words, program.init, program.fini,
                           program.loaderFini, program.stackEnd);
}

/// Just inside the profiler's.
[[gnu::destructor(102)]] void finish() {
  Allocating::current = Pool::Own;
  stopSharingBlocks();
  memory->end();
  ended.sleep(0);
}

} // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name.
extern "C" int __wrap___libc_start_main(void *main, int count, char **words, void *init, void *fini,
                                        void *loaderFini, void *stackEnd) {
  program = {main, count, words, init, fini, loaderFini, stackEnd};
  Allocating::current = Pool::Own;
  const FloatState floatState = readFloatState();
  joinRanks();
  adoptFloatState(floatState);
  readSettings();
  mpi::catchFaults(resolve, true);
  startSharingBlocks();
  const bool leads = roster->job.rank == 0;
  if (profile::Record *record = leads ? nullptr : profile::attach())
    record->isFollower = true;
  if (roster->own() > 0)
    startThread(0, leads ? runProgram : followRegions, nullptr);
  // They are for the threads that run the program.
  if (leads)
    blockSignals();
  memory->serve();
  if (leads)
    announceEnd();
  tally->gather();
  quern_mpi_finish();
  if (!leads)
    _exit(EXIT_SUCCESS);
  ended.add();
  for (;;)
    ::pause();
}

} // namespace quern::runtime::dsm
