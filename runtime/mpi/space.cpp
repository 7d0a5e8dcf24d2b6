#include "space.h"

#include "../threads/pages.h"
#include "transport.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" [[gnu::visibility("hidden")]] char __ehdr_start, _DYNAMIC, _edata, _end;

namespace quern::runtime::mpi {
namespace {

int64_t addressOf(const void *pointer) { return reinterpret_cast<int64_t>(pointer); }

Range executable() { return {addressOf(&__ehdr_start), addressOf(&_end) + 1}; }

void *reserve(int64_t bytes, int64_t near = 0) {
  return mmap(toPointer(near), bytes, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

/// In the usual place a mirror would push the leader's later blocks out of their window. Under a
/// simulator, all ranks share one address space.
void *reserveApart(int64_t bytes) {
  constexpr int64_t Step = int64_t{1} << 38;
  for (int64_t place = 8 * Step; place < int64_t{1} << 47; place += Step) {
    void *const mirror = reserve(bytes, place);
    if (mirror == toPointer(place) || mirror == MAP_FAILED)
      return mirror;
    munmap(mirror, bytes);
  }
  return MAP_FAILED;
}

} // namespace

int64_t pageBytes() {
  static const int64_t bytes = sysconf(_SC_PAGESIZE);
  return bytes;
}

Windows findWindows() {
  // Room for arrays that only all the hosts together can hold.
  constexpr int64_t Reach = int64_t{1} << 38;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  const auto stackTop = static_cast<int64_t>(getauxval(AT_EXECFN));
  const int64_t mapped = addressOf(reserve(1));
  // A simulator loads the program as a library, far above the heap.
  const int64_t programEnd = executable().outward(pageBytes()).end;
  const int64_t heap =
      programEnd <= addressOf(sbrk(0)) ? programEnd : addressOf(sbrk(0)) - (Reach / 64);
  Ranges others{
      {heap, heap + Reach},
      {std::max(mapped - Reach, mapped / 2), mapped + Reach},
      {stackTop - static_cast<int64_t>(std::min<rlim_t>(limit.rlim_cur, Reach)), stackTop}};
  normalize(others, pageBytes());
  Windows windows{executable()};
  std::transform(others.begin(), others.end(), windows.begin() + 1,
                 [](Range window) { return window.outward(pageBytes()); });
  return windows;
}

Space::Space(const Windows &windows, bool sharesExecutable) : windows(windows) {
  for (std::size_t i = 0; i < windows.size() && !windows[i].empty(); ++i) {
    if (i == 0 && sharesExecutable) {
      isReserved = executable().size() == windows[0].size();
      shifts[0] = executable().begin - windows[0].begin;
      continue;
    }
    void *const mirror = reserveApart(windows[i].size());
    isReserved = isReserved && mirror != MAP_FAILED;
    madvise(mirror, windows[i].size(), MADV_DONTDUMP);
    shifts[i] = addressOf(mirror) - windows[i].begin;
  }
}

int64_t Space::relocate(int64_t address) const {
  for (std::size_t i = 0; i < windows.size(); ++i)
    if (windows[i].begin <= address && address < windows[i].end)
      return address + shifts[i];
  return address;
}

char *Space::at(int64_t address) const { return toPointer(relocate(address)); }

bool Space::holds(int64_t own) const {
  for (std::size_t i = 0; i < windows.size(); ++i)
    if (windows[i].covers({own - shifts[i], own - shifts[i] + 1}))
      return true;
  return false;
}

void Space::preferHugePages(Range range) const {
  const Range pages = Range{relocate(range.begin), relocate(range.begin) + range.size()};
  const Range whole = pages.inward(HugePageBytes);
  if (whole.empty())
    return;
  madvise(toPointer(whole.begin), whole.size(), MADV_HUGEPAGE);
  // Pages that are in use already must be copied, which pays only once.
  constexpr int Collapse = 25; // MADV_COLLAPSE, which older headers lack.
  static auto &tried = *new RangeMap<bool>;
  tried.edit(whole, [](Range part, bool &isTried) {
    if (!std::exchange(isTried, true))
      madvise(toPointer(part.begin), part.size(), Collapse);
  });
}

bool writeProtected(const Ranges &ranges, const char *data) {
  // The program may close any descriptor, and a forked child must not inherit this one.
  const int file = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
  const bool isWritten = std::all_of(ranges.begin(), ranges.end(), [&](Range range) {
    return pwrite(file, std::exchange(data, data + range.size()), range.size(), range.begin) ==
           range.size();
  });
  close(file);
  return isWritten;
}

bool canWriteProtected() {
  const int64_t page = addressOf(reserve(1));
  return mprotect(toPointer(page), 1, PROT_NONE) == 0 &&
         writeProtected({Range{page, page + 1}}, "");
}

bool isConstant(Range range) {
  return Range{executable().begin, addressOf(&_DYNAMIC)}.covers(range);
}

bool isUsersStatic(Range range) {
  return Range{addressOf(&quern_mpi_data_end) + 1, addressOf(&_edata)}.covers(range) ||
         Range{addressOf(&quern_mpi_bss_end) + 1, addressOf(&_end)}.covers(range);
}

} // namespace quern::runtime::mpi
// NOLINTEND(bugprone-reserved-identifier)
