// What can be told of C without parsing it.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace quern::driver {

/// Whether `for (` or `while (` stands outside the system's headers. The `while (0)` that ends a
/// macro does not count.
bool mentionsLoop(llvm::StringRef text);

} // namespace quern::driver
