#include "blas.h"

extern "C" {
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
[[gnu::weak]] int MKL_Get_Max_Threads();
[[gnu::weak]] void MKL_Set_Num_Threads(int);
}

namespace quern::runtime {
namespace {

/// Returns the number of threads that the library had. A nested loop finds 1, and sets nothing.
int limit(int (*get)(), void (*set)(int)) {
  const int threads = get != nullptr && set != nullptr ? get() : 1;
  if (threads > 1)
    set(1);
  return threads;
}

} // namespace

SerialBlas::SerialBlas(bool isWanted) {
  if (!isWanted)
    return;
  openBlas = limit(openblas_get_num_threads, openblas_set_num_threads);
  mkl = limit(MKL_Get_Max_Threads, MKL_Set_Num_Threads);
}

SerialBlas::~SerialBlas() {
  if (openBlas > 1)
    openblas_set_num_threads(openBlas);
  if (mkl > 1)
    MKL_Set_Num_Threads(mkl);
}

} // namespace quern::runtime
