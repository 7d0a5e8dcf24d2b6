#include "call.h"

#include <algorithm>
#include <utility>

namespace quern::runtime {
namespace {

template <std::size_t> using Word = std::int64_t;

template <std::size_t... Index>
void spread(Body body, const Addresses &addresses, std::index_sequence<Index...> /*indices*/) {
  reinterpret_cast<void (*)(Word<Index>...)>(body)(addresses[Index]...);
}

/// Uses the first of the arities that is large enough.
template <std::int64_t Arity, std::int64_t... Larger>
void callPadded(Body body, Addresses &addresses, std::int64_t count) {
  if constexpr (sizeof...(Larger) > 0) {
    if (count > Arity) {
      callPadded<Larger...>(body, addresses, count);
      return;
    }
  }
  std::fill(addresses.begin() + count, addresses.begin() + Arity, 0);
  spread(body, addresses, std::make_index_sequence<Arity>());
}

} // namespace

void callBody(Body body, Addresses &addresses, std::int64_t count) {
  callPadded<6, 16, 32, 64, MaxArguments + 2>(body, addresses, count);
}

} // namespace quern::runtime
