// The vectors of the processor that the program runs on, which need not be the one it was built on.
#include "../quern_runtime.h"

namespace quern::runtime {

std::int64_t quern_vector_bytes_() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
    return 64;
  if (__builtin_cpu_supports("avx2"))
    return 32;
#endif
  return 16;
}

} // namespace quern::runtime
