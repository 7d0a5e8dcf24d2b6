// Finds out at run time what the compiler could not prove about an index array.
#pragma once

#include "../quern_runtime.h"

namespace quern::runtime {

/// The arguments of quern_inspect_.
struct Question {
  std::int64_t site;
  std::int64_t address;
  std::int64_t width;
  std::int64_t count;
  std::int64_t flags;

  [[nodiscard]] bool has(InspectFlag flag) const { return (flags & flag) != 0; }
  bool operator==(const Question &other) const {
    return site == other.site && address == other.address && width == other.width &&
           count == other.count && flags == other.flags;
  }
};

Inspection inspect(const Question &question);
/// Likewise, and remembers the answer until the array changes. Only the runtime for ranks has it.
[[gnu::weak]] Inspection inspectOnRanks(const Question &question);

} // namespace quern::runtime
