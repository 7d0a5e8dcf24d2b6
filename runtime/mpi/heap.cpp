// Tells the leader of the user's large blocks on the heap.
//
// The link wraps the functions that allocate, so the leader hears of no library's blocks. It must
// hear of a block's end whoever frees it, so those functions are replaced for the whole process.
#include "heap.h"

#include "leader.h"
#include "original.h"

namespace quern::runtime::mpi {
namespace {

using std::size_t;

/// Null on the leader.
const Space *mirrored = nullptr;
const Ranges *mirroredHulls = nullptr;

} // namespace

void boundMirroredBlocks(const Space &mirror, const Ranges &hulls) {
  mirrored = &mirror;
  mirroredHulls = &hulls;
}

QUERN_STAND_IN("malloc_usable_size", size_t measureBlock(void *block)) {
  const auto start = reinterpret_cast<int64_t>(block);
  if (mirrored == nullptr || !mirrored->holds(start))
    return QUERN_ORIGINAL("malloc_usable_size", measureBlock, block);
  int64_t bytes = 0;
  for (const Range hull : *mirroredHulls)
    if (const int64_t before = start - mirrored->relocate(hull.begin); before >= 0)
      bytes = std::max(bytes, hull.size() - before);
  return bytes;
}

namespace {

/// The page in which an array ends can stay on another rank only if the block holds all of it.
size_t padded(size_t bytes) {
  const auto size = static_cast<int64_t>(bytes);
  return size >= Arrays::leastBytes() && Leader::get() != nullptr ? bytes + pageBytes() : bytes;
}

void *noted(void *block, size_t bytes) {
  const auto start = reinterpret_cast<int64_t>(block);
  if (block != nullptr && static_cast<int64_t>(bytes) >= Arrays::leastBytes())
    if (Leader *leader = Leader::get())
      leader->allocate({start, start + static_cast<int64_t>(measureBlock(block))});
  return block;
}

void release(void *block, bool keepsContents) {
  Leader *const leader = Leader::get();
  if (leader != nullptr && static_cast<int64_t>(measureBlock(block)) >= Arrays::leastBytes())
    leader->release(reinterpret_cast<int64_t>(block), keepsContents);
}

} // namespace

QUERN_STAND_IN("free", void freeBlock(void *block)) {
  if (block == nullptr)
    return;
  release(block, false);
  QUERN_ORIGINAL("free", freeBlock, block);
}

QUERN_STAND_IN("realloc", void *moveBlock(void *block, size_t bytes)) {
  release(block, true);
  return QUERN_ORIGINAL("realloc", moveBlock, block, bytes);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
int __real_posix_memalign(void **block, size_t alignment, size_t bytes);

void *__wrap_malloc(size_t bytes) { return noted(__real_malloc(padded(bytes)), bytes); }

void *__wrap_calloc(size_t count, size_t bytes) {
  size_t total = 0;
  return __builtin_mul_overflow(count, bytes, &total)
             ? __real_calloc(count, bytes)
             : noted(__real_calloc(1, padded(total)), total);
}

void *__wrap_realloc(void *block, size_t bytes) {
  return noted(moveBlock(block, padded(bytes)), bytes);
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
  return noted(__real_aligned_alloc(alignment, padded(bytes)), bytes);
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
  const int error = __real_posix_memalign(block, alignment, padded(bytes));
  noted(error == 0 ? *block : nullptr, bytes);
  return error;
}
}
// NOLINTEND(bugprone-reserved-identifier)

} // namespace quern::runtime::mpi
