#include "allocation.h"

#include "../../mpi/original.h"
#include "../../profile/attach.h"
#include "../memory/heap.h"
#include "../memory/memory.h"
#include "../pages/tally.h"

#include <cerrno>
#include <cstring>
#include <link.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the C library's names.
extern "C" {
void *__libc_malloc(std::size_t bytes);
void *__libc_calloc(std::size_t count, std::size_t bytes);
void *__libc_realloc(void *block, std::size_t bytes);
void *__libc_memalign(std::size_t alignment, std::size_t bytes);
void __libc_free(void *block);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace quern::runtime::dsm {
namespace {

using std::size_t;

std::atomic<bool> isSharing{false};
Range program;
Range fortranLibrary;

bool shares(const void *caller) {
  if (!isSharing.load(std::memory_order_relaxed) || Allocating::current == Pool::Own)
    return false;
  return holds(program, addressOf(caller)) || holds(fortranLibrary, addressOf(caller)) ||
         Allocating::current == Pool::Shared;
}

/// The handler of faults allocates, so the C library's allocator must not fault on its own frames.
[[gnu::noinline]] void openStack() {
  if (!quern_dsm_is_paged)
    return;
  volatile char ahead[PageBytes]; // NOLINT(*-c-arrays)
  ahead[0] = ahead[PageBytes - 1] = 0;
}

void *allocateShared(const void *caller, size_t bytes, size_t alignment = 1, bool clears = false) {
  void *const block = allocate(bytes, alignment, clears);
  if (block == nullptr)
    errno = ENOMEM;
  noteBlock(block, bytes, caller);
  return block;
}

void *allocateAligned(size_t alignment, size_t bytes, const void *caller) {
  if (shares(caller))
    return allocateShared(caller, bytes, alignment);
  openStack();
  return __libc_memalign(alignment, bytes);
}

void freeAny(void *block) {
  if (!holds(Heap, addressOf(block))) {
    openStack();
    __libc_free(block);
  } else if (isSharing.load(std::memory_order_relaxed)) {
    release(block);
  }
}

void *resize(void *block, size_t bytes, const void *caller) {
  if (block == nullptr && shares(caller))
    return allocateShared(caller, bytes);
  if (!holds(Heap, addressOf(block))) {
    openStack();
    return __libc_realloc(block, bytes);
  }
  const size_t capacity = capacityOf(block);
  if (bytes <= capacity && bytes > capacity / 4)
    return block;
  void *moved = nullptr;
  if (bytes != 0) {
    // A block that grows by small steps is copied only now and then.
    moved = allocateShared(caller,
                           bytes > capacity ? std::max(bytes, capacity + (capacity / 2)) : bytes);
    if (moved == nullptr)
      return nullptr;
    std::memcpy(moved, block, std::min(bytes, capacity));
  }
  freeAny(block);
  return moved;
}

/// Too many to be had, if the product overflows.
size_t product(size_t count, size_t bytes) {
  return __builtin_mul_overflow(count, bytes, &bytes) ? SIZE_MAX : bytes;
}

} // namespace

void startSharingBlocks() {
  const profile::Image image = profile::programImage();
  program = {static_cast<int64_t>(image.begin), static_cast<int64_t>(image.end)};
  dl_iterate_phdr(
      [](dl_phdr_info *file, size_t /*size*/, void * /*unused*/) {
        for (int i = 0; i < file->dlpi_phnum; ++i) {
          const auto &segment = file->dlpi_phdr[i];
          const auto begin = static_cast<int64_t>(file->dlpi_addr + segment.p_vaddr);
          if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
              std::strstr(file->dlpi_name, "libgfortran") != nullptr)
            fortranLibrary = {begin, begin + static_cast<int64_t>(segment.p_memsz)};
        }
        return 0;
      },
      nullptr);
  isSharing = true;
}

void stopSharingBlocks() { isSharing = false; }

QUERN_STAND_IN("malloc", void *allocateBlock(size_t bytes)) {
  if (shares(__builtin_return_address(0)))
    return allocateShared(__builtin_return_address(0), bytes);
  openStack();
  return __libc_malloc(bytes);
}

QUERN_STAND_IN("calloc", void *allocateZeros(size_t count, size_t bytes)) {
  if (shares(__builtin_return_address(0)))
    return allocateShared(__builtin_return_address(0), product(count, bytes), 1, true);
  openStack();
  return __libc_calloc(count, bytes);
}

QUERN_STAND_IN("memalign", void *allocateOldAligned(size_t alignment, size_t bytes)) {
  return allocateAligned(alignment, bytes, __builtin_return_address(0));
}

QUERN_STAND_IN("aligned_alloc", void *allocateIsoAligned(size_t alignment, size_t bytes)) {
  return allocateAligned(alignment, bytes, __builtin_return_address(0));
}

QUERN_STAND_IN("valloc", void *allocatePages(size_t bytes)) {
  return allocateAligned(PageBytes, bytes, __builtin_return_address(0));
}

QUERN_STAND_IN("posix_memalign",
               int allocatePosixAligned(void **result, size_t alignment, size_t bytes)) {
  if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0)
    return EINVAL;
  void *const block = allocateAligned(alignment, bytes, __builtin_return_address(0));
  if (block == nullptr)
    return ENOMEM;
  *result = block;
  return 0;
}

QUERN_STAND_IN("realloc", void *resizeBlock(void *block, size_t bytes)) {
  return resize(block, bytes, __builtin_return_address(0));
}

QUERN_STAND_IN("reallocarray", void *resizeArray(void *block, size_t count, size_t bytes)) {
  return resize(block, product(count, bytes), __builtin_return_address(0));
}

QUERN_STAND_IN("free", void freeBlock(void *block)) {
  if (block != nullptr)
    freeAny(block);
}

QUERN_STAND_IN("malloc_usable_size", size_t usableSize(void *block)) {
  return holds(Heap, addressOf(block)) ? capacityOf(block)
                                       : QUERN_ORIGINAL("malloc_usable_size", usableSize, block);
}

} // namespace quern::runtime::dsm
