// Tests that no iteration of a loop uses what another writes.
//
// The program is compiled with -fsanitize=thread, which makes it report each access, and linked
// with this file in place of that sanitizer. The loop's parallel form runs one iteration at a time,
// in order, so what is found does not depend on timing.
#include "../profile/attach.h"
#include "../threads/loop.h"
#include "finding.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>
#include <unordered_map>
#include <utility>
#include <vector>

namespace quern::runtime::check {
namespace {

using std::int64_t;
using Address = std::uintptr_t;

void report(const Finding &finding) {
  const char *path = std::getenv(FindingsVariable);
  const int file = path != nullptr ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
  if (write(file, &finding, sizeof finding) < 0 || finding.isConflict())
    _exit(1);
  close(file);
}

/// One run of the loop.
class Watch {
public:
  /// Each thread would have these bytes to itself.
  void exempt(Address begin, int64_t bytes) { own.emplace_back(begin, begin + bytes); }

  void note(Address address, bool writes, const void *code) {
    const auto holds = [&](auto range) { return range.first <= address && address < range.second; };
    const std::pair stack(reinterpret_cast<Address>(&address), reinterpret_cast<Address>(this));
    if (holds(stack) || std::any_of(own.begin(), own.end(), holds))
      return;
    const Access now{reinterpret_cast<Address>(code) - 1 - bias, iteration, writes ? 1 : 0};
    Access &kept = accesses.try_emplace(address, now).first->second;
    if (kept.iteration != iteration && (writes || kept.writes != 0))
      report({kept, now});
    if (writes)
      kept = now;
  }

  void forget(Address begin, std::size_t bytes) {
    for (Address address = begin; address < begin + bytes; ++address)
      accesses.erase(address);
  }

  int64_t iteration = 0;

private:
  const Address bias = profile::programImage().bias;
  std::vector<std::pair<Address, Address>> own;
  /// The last write of each element, or else its first read.
  std::unordered_map<Address, Access> accesses;
};

/// Null while the watch itself works, which may copy and free memory too.
thread_local Watch *current = nullptr;

template <typename Work> void withWatch(const Work &work) {
  if (Watch *watch = std::exchange(current, nullptr)) {
    work(*watch);
    current = watch;
  }
}

void note(const void *start, std::size_t bytes, std::size_t step, bool writes, const void *code) {
  withWatch([&](Watch &watch) {
    for (std::size_t offset = 0; offset < bytes; offset += step)
      watch.note(reinterpret_cast<Address>(start) + offset, writes, code);
  });
}

/// The size of its elements is not known, so it takes the least that fits.
void noteRange(const void *start, std::size_t bytes, bool writes, const void *code) {
  note(start, bytes, (reinterpret_cast<Address>(start) | bytes) % 4 == 0 ? 4 : 1, writes, code);
}

void forgetBlock(void *block) {
  withWatch([&](Watch &watch) {
    watch.forget(reinterpret_cast<Address>(block), malloc_usable_size(block));
  });
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define QUERN_ACCESS(name, bytes, writes)                                                          \
  void __tsan_##name(void *start) { note(start, bytes, 8, writes, __builtin_return_address(0)); }
#define QUERN_ACCESSES(bytes)                                                                      \
  QUERN_ACCESS(read##bytes, bytes, false)                                                          \
  QUERN_ACCESS(write##bytes, bytes, true)                                                          \
  QUERN_ACCESS(unaligned_read##bytes, bytes, false)                                                \
  QUERN_ACCESS(unaligned_write##bytes, bytes, true)
#define QUERN_COPY(name)                                                                           \
  void *name(void *to, const void *from, std::size_t bytes) {                                      \
    noteRange(from, bytes, false, __builtin_return_address(0));                                    \
    noteRange(to, bytes, true, __builtin_return_address(0));                                       \
    return __real_memmove(to, from, bytes);                                                        \
  }
#define QUERN_FILL(name)                                                                           \
  void *name(void *to, int value, std::size_t bytes) {                                             \
    noteRange(to, bytes, true, __builtin_return_address(0));                                       \
    return __real_memset(to, value, bytes);                                                        \
  }

extern "C" {

void *__real_memmove(void *to, const void *from, std::size_t bytes);
void *__real_memset(void *to, int value, std::size_t bytes);
void *__real_realloc(void *block, std::size_t bytes);
void __real_free(void *block);

QUERN_ACCESSES(1)
QUERN_ACCESSES(2)
QUERN_ACCESSES(4)
QUERN_ACCESSES(8)
QUERN_ACCESSES(16)
QUERN_COPY(__wrap_memcpy)
QUERN_COPY(__wrap_memmove)
QUERN_COPY(__tsan_memcpy)
QUERN_COPY(__tsan_memmove)
QUERN_FILL(__wrap_memset)
QUERN_FILL(__tsan_memset)

void __tsan_init() {}
void __tsan_func_entry(void * /*caller*/) {}
void __tsan_func_exit() {}

void __tsan_read_range(void *start, std::size_t bytes) {
  noteRange(start, bytes, false, __builtin_return_address(0));
}

void __tsan_write_range(void *start, std::size_t bytes) {
  noteRange(start, bytes, true, __builtin_return_address(0));
}

void __wrap_free(void *block) {
  forgetBlock(block);
  __real_free(block);
}

void *__wrap_realloc(void *block, std::size_t bytes) {
  forgetBlock(block);
  return __real_realloc(block, bytes);
}

int64_t __wrap_quern_run_(Body body, Body merge, const int64_t *trips, const double * /*work*/,
                          const int64_t *flags, const int64_t *count, const Argument *arguments) {
  if ((*flags & MayAbandon) != 0 || *count > MaxArguments || current != nullptr)
    return 0;
  Loop loop = layOut(body, merge, arguments, *count, {{*trips, 1, *trips}}, nullptr);
  const Lease memory(loop.scratchBytes + loop.chunkBytes);
  if (!memory)
    return 0;
  if (static bool hasRun = false; !std::exchange(hasRun, true))
    report({});
  Watch watch;
  watch.exempt(reinterpret_cast<Address>(memory.data()), loop.scratchBytes + loop.chunkBytes);
  for (const Argument *argument = arguments; argument != arguments + *count; ++argument)
    if (argument->sharing == Sharing::Private || argument->sharing == Sharing::PrivateCopy)
      watch.exempt(argument->address + argument->offset, argument->bytes);
  // Merging is not watched.
  Loop merging = loop;
  merging.replay = nullptr;
  loop.merge = nullptr;
  for (; watch.iteration < *trips; ++watch.iteration) {
    loop.share.first = watch.iteration;
    loop.share.end = watch.iteration + 1;
    current = watch.iteration > 0 || (*flags & StartsAlone) == 0 ? &watch : nullptr;
    runAlone(loop, memory);
    current = nullptr;
    merging.share = loop.share;
    mergeAreas(merging, memory.data() + loop.scratchBytes);
  }
  return 1;
}
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

} // namespace quern::runtime::check
