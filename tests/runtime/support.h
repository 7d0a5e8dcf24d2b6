// Calls the runtime as generated code does.
#pragma once

#include "quern_runtime.h"

#include <gtest/gtest.h>

#include <vector>

namespace quern::runtime::test {

using std::int64_t;

inline int64_t addressOf(const void *pointer) { return reinterpret_cast<int64_t>(pointer); }
inline Argument shared(const void *pointer) { return {addressOf(pointer), Sharing::Shared, 0, 0}; }

struct Loop {
  int64_t trips;
  int64_t flags = Forced;
  double work = 1e9;
};

/// `body` and `merge` are lambdas that capture nothing and take references or pointers.
template <typename Chunk, typename Merge>
int64_t run(Loop loop, const std::vector<Argument> &arguments, Chunk body, Merge merge) {
  const auto count = static_cast<int64_t>(arguments.size());
  return quern_run_(reinterpret_cast<Body>(+body), reinterpret_cast<Body>(+merge), &loop.trips,
                    &loop.work, &loop.flags, &count, arguments.data());
}

template <typename Chunk>
int64_t run(Loop loop, const std::vector<Argument> &arguments, Chunk body) {
  return run(loop, arguments, body, [] { ADD_FAILURE() << "There is nothing to merge."; });
}

/// The bounds of a chunk, as a body gets them.
using Bound = const int64_t &;

} // namespace quern::runtime::test
