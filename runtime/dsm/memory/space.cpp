#include "space.h"

#include "../roster.h"
#include "heap.h"

#include <elf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

// The link puts the first two after the runtime's own data, and before the user's.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's names.
extern "C" char quern_dsm_data, quern_dsm_zeroed_data, _edata, _end;

namespace quern::runtime::dsm {
namespace {

constexpr int64_t Mega = int64_t{1} << 20;

std::vector<Elf64_Phdr> programSegments() {
  const auto *const first =
      reinterpret_cast<const Elf64_Phdr *>(toPointer(static_cast<int64_t>(getauxval(AT_PHDR))));
  return {first, first + getauxval(AT_PHNUM)};
}

/// What the program's file gives values.
Range filledPart(const Elf64_Phdr &segment) {
  const auto begin = static_cast<int64_t>(segment.p_vaddr);
  return {begin, begin + static_cast<int64_t>(segment.p_type == PT_LOAD ? segment.p_filesz : 0)};
}

} // namespace

Space space;

Space Space::plan(int ranks, int mostThreads, int64_t stackBytes) {
  // For the thread-local data of libraries, and the first frames.
  constexpr int64_t Spare = Mega / 8;
  Space made;
  made.data = Range{addressOf(&quern_dsm_data), addressOf(&_edata)}.outward(PageBytes);
  made.zeroedData = Range{addressOf(&quern_dsm_zeroed_data), addressOf(&_end)}.outward(PageBytes);
  made.seats = std::max(4 * mostThreads, 1024 / ranks);
  made.slotBytes = (Stacks.size() / ranks / made.seats) & -Mega;
  made.largeData = {made.zeroedData.end, made.zeroedData.end};
  made.pinnedBytes = Spare;
  for (const Elf64_Phdr &segment : programSegments()) {
    if (segment.p_type == PT_TLS)
      made.pinnedBytes += static_cast<int64_t>(segment.p_memsz) & -PageBytes;
    else if (segment.p_type == PT_GNU_STACK)
      made.runsStacks = (segment.p_flags & PF_X) != 0;
    else if (const Range part = filledPart(segment) & made.zeroedData; !part.empty())
      made.largeData.begin = std::min(made.largeData.begin, part.begin & -PageBytes);
  }
  made.stackBytes = std::min((stackBytes + made.pinnedBytes) & -PageBytes, made.slotBytes - Mega);
  return made;
}

Range Space::stackOf(int rank, int seat) const {
  const int64_t end = Stacks.begin + (((int64_t{rank} * seats) + seat + 1) * slotBytes);
  return {end - stackBytes, end};
}

Range Space::areaOf(int64_t address) const {
  Range area = holds(data, address) ? data : zeroedData;
  if (holds(Stacks, address))
    area = stackOf(0, static_cast<int>((address - Stacks.begin) / slotBytes));
  else if (holds(Heap, address))
    area = usedHeap(address);
  return holds(area, address) ? area : Range{};
}

void Space::map(int file, bool fills) const {
  constexpr int Both = PROT_READ | PROT_WRITE;
  mapOrFail(NodeArea, Both, file, offsetOf(NodeArea.begin));
  mapOrFail({Stacks.begin, Heap.end}, PROT_NONE, file, offsetOf(Stacks.begin));
  if (file < 0)
    return;
  for (const Elf64_Phdr &segment : programSegments())
    for (const Range area : {data, largeData})
      for (Range part = filledPart(segment) & area; fills && !part.empty();) {
        const ssize_t copied = pwrite(file, toPointer(part.begin), part.size(), part.begin);
        if (copied <= 0)
          fail("there is no memory for the program's static data");
        part.begin += copied;
      }
  for (const Range area : {data, zeroedData}) {
    munmap(toPointer(area.begin), area.size());
    if (!area.empty())
      mapOrFail(area, Both, file, area.begin);
  }
}

void Space::protect(Range pages, bool isReadable, bool isWritable) const {
  const int reading = runsStacks && holds(Stacks, pages.begin) ? PROT_READ | PROT_EXEC : PROT_READ;
  if (mprotect(toPointer(pages.begin), pages.size(),
               (isReadable ? reading : PROT_NONE) | (isWritable ? PROT_WRITE : PROT_NONE)) != 0)
    fail("cannot change the protection of shared memory");
}

int makeFile() {
  const int file = memfd_create("quern-dsm", MFD_CLOEXEC);
  return file >= 0 && ftruncate(file, offsetOf(Heap.end)) == 0 ? file : -1;
}

char *mapOrFail(Range range, int protection, int file, int64_t offset) {
  const int flags = (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED) | MAP_NORESERVE |
                    (range.begin != 0 ? MAP_FIXED_NOREPLACE : 0);
  void *const mapped =
      mmap(toPointer(range.begin), range.size(), protection, flags, file, file < 0 ? 0 : offset);
  if (mapped == MAP_FAILED)
    fail("cannot reserve address space for the shared memory; ulimit -v must be unlimited");
  // A core dump would fill every page.
  madvise(mapped, range.size(), MADV_DONTDUMP);
  return static_cast<char *>(mapped);
}

} // namespace quern::runtime::dsm
