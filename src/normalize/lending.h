// What a C function does with the memory that one of its pointer parameters leads to.
//
//   void f(double *x, double *y, double *z) {    x is only read, and y is written.
//     double *p = y + 1;                         z is kept: after f has returned, other code
//     *p = x[0];  saved = z;                     may still use it.
//   }
#pragma once

#include "ir/program.h"

#include <map>

namespace quern::normalize {

/// Each allows all that those before it do.
enum class Loan : std::uint8_t { Read, Written, Kept };

class Lending {
public:
  Loan of(const ir::Procedure &function, std::size_t parameter);

private:
  class Scan;

  std::map<const ir::Variable *, Loan> loans_;
};

} // namespace quern::normalize
