// Where gfortran puts the components of a structure, those with descriptors too. A test before each
// loop that relies on this compares the structure's size, and looks at each descriptor.
#pragma once

#include "frontend/fortran/symbols.h"

namespace quern::frontend {

/// The words of an array's descriptor that hold the bounds of a dimension, counted from 0.
constexpr std::int64_t lowerBoundWord(std::int64_t dimension) { return 6 + (3 * dimension); }
constexpr std::int64_t upperBoundWord(std::int64_t dimension) { return 7 + (3 * dimension); }

// These throw Unmodelled for a structure with a component of a rare kind.

/// The size of one structure.
std::int64_t recordBytes(const Entity &structure);
/// `component` may be inherited.
std::int64_t offsetIn(const Entity &structure, const Entity &component);

} // namespace quern::frontend
