// Calls a procedure whose number of arguments is known only at run time.
#pragma once

#include "../quern_runtime.h"

#include <array>

namespace quern::runtime {

using Addresses = std::array<std::int64_t, MaxArguments + 2>;

/// Passes the first `count` of `addresses`, and pads them with zeros, which the callee ignores.
void callBody(Body body, Addresses &addresses, std::int64_t count);

} // namespace quern::runtime
