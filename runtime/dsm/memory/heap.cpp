#include "heap.h"

#include "../roster.h"
#include "memory.h"

#include <array>
#include <cstring>
#include <mutex>
#include <utility>

namespace quern::runtime::dsm {
namespace {

/// What precedes the bytes that the user gets, and in a free block follows too.
struct Block {
  /// With these two members.
  int64_t bytes;
  /// How far before it the real block starts, if it was placed for the sake of alignment.
  int64_t shift;
  Block *next;
  /// In the first of a list of small blocks, the next list.
  Block *nextList;
};

constexpr int64_t HeadBytes = 16;
constexpr int64_t LargestSmall = int64_t{1} << 15;
constexpr int64_t SlabBytes = int64_t{1} << 18;
constexpr int Classes = 40;
/// A thread keeps no larger block.
constexpr int64_t LargestKept = int64_t{1} << 25;

/// It lies at the start of the heap, and starts as zeros.
struct Common {
  Lock lock;
  /// The bytes that have ever been given out. All beyond are 0.
  std::atomic<int64_t> used;
  /// Large blocks, in the order of their addresses.
  Block *free;
  std::array<Block *, Classes> lists;
};

struct Cache {
  std::array<Block *, Classes> lists;
  /// At most those of each list.
  std::array<int64_t, Classes> freedBytes;
  Range slab;
  std::array<Block *, 8> large;
  unsigned oldest;
};

constexpr int64_t FirstBlock = Heap.begin + PageBytes;
int64_t largestBlock = 0;
std::atomic<int64_t> knownEnd{FirstBlock};
thread_local Cache cache{};

Common &common() { return *reinterpret_cast<Common *>(toPointer(Heap.begin)); }
Block *blockAt(int64_t address) { return reinterpret_cast<Block *>(toPointer(address)); }
int64_t endOf(const Block *block) { return addressOf(block) + block->bytes; }

Block *blockOf(const void *pointer) {
  const int64_t head = addressOf(pointer) - HeadBytes;
  return blockAt(head - blockAt(head)->shift);
}

/// Rounds `bytes` up to a multiple of 16, and beyond 128 to one of four steps in each doubling.
int classOf(int64_t &bytes) {
  const int doubling = std::max(63 - __builtin_clzll(bytes - 1), 6);
  const int64_t steps = ((bytes - 1) >> (doubling - 2)) + 1;
  bytes = steps << (doubling - 2);
  return (4 * (doubling - 6)) + static_cast<int>(steps) - 1;
}

/// `dirty` is set to the bytes that might not be 0.
Block *takeLarge(int64_t bytes, int64_t &dirty) {
  dirty = bytes;
  for (Block *&kept : cache.large)
    if (kept != nullptr && kept->bytes >= bytes && kept->bytes <= bytes + (bytes / 4))
      return std::exchange(kept, nullptr);
  const std::lock_guard guard(common().lock);
  const int64_t top = FirstBlock + common().used;
  Block **link = &common().free;
  while (*link != nullptr && (*link)->bytes < bytes && endOf(*link) != top)
    link = &(*link)->next;
  const Range found = *link != nullptr ? Range{addressOf(*link), endOf(*link)} : Range{top, top};
  const int64_t end = found.begin + bytes;
  if (end > Heap.end)
    return nullptr;
  Block *const next = *link != nullptr ? (*link)->next : nullptr;
  *link = end < found.end ? blockAt(end) : next;
  if (end < found.end)
    **link = {found.end - end, 0, next, nullptr};
  else if (end > top)
    common().used = end - FirstBlock;
  dirty = std::min(bytes, found.size());
  blockAt(found.begin)->bytes = bytes;
  return blockAt(found.begin);
}

void giveLarge(Block *block) {
  if (block->bytes <= LargestKept) {
    auto *const place = std::find(cache.large.begin(), cache.large.end(), nullptr);
    std::swap(block, place != cache.large.end() ? *place
                                                : cache.large[cache.oldest++ % cache.large.size()]);
  }
  if (block == nullptr)
    return;
  const std::lock_guard guard(common().lock);
  Block *before = nullptr;
  Block **link = &common().free;
  for (; *link != nullptr && *link < block; link = &before->next)
    before = *link;
  block->next = std::exchange(*link, block);
  for (Block *const first : {block, before}) {
    if (first != nullptr && addressOf(first->next) == endOf(first)) {
      first->bytes += first->next->bytes;
      first->next = first->next->next;
    }
  }
}

Block *takeSmall(int64_t bytes) {
  const int kind = classOf(bytes);
  Block *&list = cache.lists[kind];
  if (list == nullptr && cache.slab.size() < bytes) {
    const std::lock_guard guard(common().lock);
    if (list = common().lists[kind]; list != nullptr)
      common().lists[kind] = list->nextList;
  }
  if (list != nullptr) {
    cache.freedBytes[kind] = std::max<int64_t>(cache.freedBytes[kind] - bytes, 0);
    return std::exchange(list, list->next);
  }
  if (cache.slab.size() < bytes) {
    int64_t dirty = 0;
    const Block *const slab = takeLarge(SlabBytes, dirty);
    if (slab == nullptr)
      return nullptr;
    cache.slab = {addressOf(slab), endOf(slab)};
  }
  Block *const block = blockAt(std::exchange(cache.slab.begin, cache.slab.begin + bytes));
  block->bytes = bytes;
  return block;
}

void giveSmall(Block *block) {
  int64_t bytes = block->bytes;
  const int kind = classOf(bytes);
  if (cache.freedBytes[kind] += bytes; cache.freedBytes[kind] > 2 * SlabBytes) {
    const std::lock_guard guard(common().lock);
    Block *const list = std::exchange(cache.lists[kind], nullptr);
    list->nextList = std::exchange(common().lists[kind], list);
    cache.freedBytes[kind] = bytes;
  }
  block->next = std::exchange(cache.lists[kind], block);
}

} // namespace

void openHeap(int64_t mostBytes) { largestBlock = std::min(mostBytes, Heap.size()); }

Range usedHeap(int64_t address) {
  // Whoever has a pointer to a block has also seen the heap grow to hold it.
  int64_t end = knownEnd;
  if (address >= end)
    knownEnd = end = FirstBlock + common().used;
  return {Heap.begin, end};
}

void *allocate(std::size_t bytes, std::size_t alignment, bool clears) {
  if (std::max(bytes, alignment) > static_cast<std::size_t>(largestBlock))
    return nullptr;
  const int64_t unit = std::max(static_cast<int64_t>(alignment), HeadBytes);
  const int64_t total = std::max(static_cast<int64_t>(bytes), HeadBytes) + unit;
  int64_t dirty = total;
  Block *const block =
      total <= LargestSmall ? takeSmall(total) : takeLarge(-(-total & -PageBytes), dirty);
  if (block == nullptr)
    return nullptr;
  const int64_t start = (addressOf(block) + unit) & -unit;
  blockAt(start - HeadBytes)->shift = start - HeadBytes - addressOf(block);
  if (clears)
    std::memset(
        toPointer(start), 0,
        std::clamp<int64_t>(addressOf(block) + dirty - start, 0, static_cast<int64_t>(bytes)));
  return toPointer(start);
}

void *allocateOrFail(std::size_t bytes, std::size_t alignment, bool clears) {
  void *const block = allocate(bytes, alignment, clears);
  if (block == nullptr)
    fail("the shared heap is full");
  return block;
}

void release(void *block) {
  Block *const own = blockOf(block);
  if (own->bytes <= LargestSmall)
    giveSmall(own);
  else
    giveLarge(own);
}

std::size_t capacityOf(const void *block) { return endOf(blockOf(block)) - addressOf(block); }

} // namespace quern::runtime::dsm
