// What a watched run tells `quern check`. Both come from one build of Quern.
#pragma once

#include <cstdint>

namespace quern::runtime::check {

/// Names the file that takes the findings.
inline constexpr const char *FindingsVariable = "QUERN_FINDINGS";

struct Access {
  /// The address of its instruction, in the program's file.
  std::uint64_t code = 0;
  /// From 0.
  std::int64_t iteration = -1;
  std::int64_t writes = 0;
};

/// Without accesses, it says that the loop has run.
struct Finding {
  Access earlier;
  Access later;

  [[nodiscard]] bool isConflict() const { return later.code != 0; }
};

} // namespace quern::runtime::check
