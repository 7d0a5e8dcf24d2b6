// A value of Loop::lanes that is no count.
#pragma once

namespace quern::ir {

/// No iteration touches an array element that another writes, so the host compiler may make vectors
/// of them without tests for overlap. It need not, and scalars keep their meaning.
inline constexpr int AnyLanes = -1;

} // namespace quern::ir
