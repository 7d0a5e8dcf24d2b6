#include "pages.h"

#include <array>
#include <pthread.h>
#include <sys/mman.h>

namespace quern::runtime {
namespace {

/// The pages that a thread's leases have given back, as a stack: each depth of nesting finds its
/// own again.
struct Cache {
  std::array<Pages, 8> idle;
  unsigned count = 0;
};

thread_local Cache cache;
pthread_key_t exitKey;
bool hasExitKey = false;
pthread_once_t exitKeyOnce = PTHREAD_ONCE_INIT;

void releaseCache(void * /*unused*/) {
  while (cache.count > 0)
    cache.idle[--cache.count].release();
}

/// A thread_local with a destructor would need the C++ library.
void releaseCacheAtThreadExit() {
  pthread_once(&exitKeyOnce, [] { hasExitKey = pthread_key_create(&exitKey, releaseCache) == 0; });
  if (hasExitKey)
    pthread_setspecific(exitKey, &cache);
}

} // namespace

void Pages::release() {
  if (begin != nullptr)
    munmap(begin, capacity);
  *this = {};
}

bool Pages::grow(std::int64_t bytes) {
  release();
  // The slack keeps a need that grows slowly from mapping anew each time.
  constexpr std::int64_t Slack = std::int64_t{1} << 16;
  const std::int64_t size = bytes + (bytes / 8) + Slack;
  void *mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return false;
  // Touching a large buffer page by page can cost more than the loop that fills it.
  constexpr std::int64_t HugePage = std::int64_t{2} << 20;
  if (size >= 2 * HugePage)
    madvise(mapped, size, MADV_HUGEPAGE);
  begin = static_cast<char *>(mapped);
  capacity = size;
  return true;
}

Lease::Lease(std::int64_t bytes) {
  if (bytes == 0)
    return;
  if (cache.count > 0)
    pages = cache.idle[--cache.count];
  else
    releaseCacheAtThreadExit();
  granted = pages.reserve(bytes);
}

Lease::~Lease() {
  if (pages.data() != nullptr && cache.count < cache.idle.size())
    cache.idle[cache.count++] = pages;
  else
    pages.release();
}

} // namespace quern::runtime
