// Keeps the threads of a BLAS library out of a parallel loop.
#pragma once

namespace quern::runtime {

/// While it lives, OpenBLAS and MKL run each call on the caller's thread. It does nothing in a
/// program that links neither.
class SerialBlas {
public:
  explicit SerialBlas(bool isWanted);
  ~SerialBlas();
  SerialBlas(const SerialBlas &) = delete;
  SerialBlas &operator=(const SerialBlas &) = delete;

private:
  /// The numbers of threads to restore, or 1.
  int openBlas = 1;
  int mkl = 1;
};

} // namespace quern::runtime
