// Tells whether a pointer that may be undefined can be followed. Small loops ask on every entry, so
// the usual places are recognized without a system call.
#include "../quern_runtime.h"

#include "machine.h"
#include "pages.h"

#include <algorithm>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

namespace quern::runtime {
namespace {

using std::int64_t;

struct Span {
  int64_t begin = 0;
  int64_t end = 0;

  [[nodiscard]] bool holds(int64_t address, int64_t bytes) const {
    return address >= begin && address <= end - bytes;
  }
};

struct Places {
  bool found = false;
  /// The program's last writable segment, which the heap follows after a gap.
  Span statics;
  Span stack;
  /// The lowest address at which the heap has been read.
  int64_t heap = INT64_MAX;
};

thread_local Places places;

Span findStatics() {
  Span span;
  dl_iterate_phdr(
      [](dl_phdr_info *program, size_t, void *result) {
        for (int i = 0; i < program->dlpi_phnum; ++i) {
          const auto &segment = program->dlpi_phdr[i];
          const auto begin = static_cast<int64_t>(program->dlpi_addr + segment.p_vaddr);
          if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0)
            *static_cast<Span *>(result) = {begin, begin + static_cast<int64_t>(segment.p_memsz)};
        }
        return 1;
      },
      &span);
  return span;
}

Span findStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return {};
  void *lowest = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  const auto begin = reinterpret_cast<int64_t>(lowest);
  return {begin, begin + static_cast<int64_t>(bytes)};
}

} // namespace

int64_t quern_readable_(const int64_t *address, const int64_t *bytes) {
  Places &known = places;
  if (!known.found)
    known = {true, findStatics(), findStack()};
  const int64_t first = *address;
  const int64_t size = std::max<int64_t>(*bytes, 1);
  const auto frame = reinterpret_cast<int64_t>(__builtin_frame_address(0));
  if (known.statics.holds(first, size) ||
      (known.stack.holds(frame, 1) && Span{frame, known.stack.end}.holds(first, size)))
    return 1;
  const auto top = reinterpret_cast<int64_t>(sbrk(0));
  if (Span{known.heap, top}.holds(first, size))
    return 1;
  if (first <= 0 || !isReadable(toPointer(first), size))
    return 0;
  if (Span{known.statics.end, top}.holds(first, size))
    known.heap = first;
  return 1;
}

} // namespace quern::runtime
