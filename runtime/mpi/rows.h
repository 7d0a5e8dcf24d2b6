// Regions behind an array of pointers, as in C's `double **`.
//
// The launcher gives the address of the pointers, and a span that chooses among them. If the rows
// prove to be evenly spaced, as they are when cut from one block, they make an ordinary region.
#pragma once

#include <cstdint>

namespace quern::runtime::mpi {

/// The stride that marks such a span.
inline constexpr std::int64_t ThroughPointers = std::int64_t{1} << 40;

} // namespace quern::runtime::mpi
