// Running a command, and all that it starts, in a Layer. The kernel stops each system call that
// names a file, and its path is replaced. So it holds for static programs and for any library.
#pragma once

#include "driver/check/layer.h"

#include <map>

namespace quern::driver {

struct TracedCommand {
  Words words;
  /// Variables to set.
  std::map<std::string, std::string> environment;
  fs::path in, out, err;
  /// 0 for no limit.
  unsigned seconds = 0;
};

/// Returns the exit status as a shell gives it, or nothing if the time ran out.
std::optional<int> runInLayer(const TracedCommand &command, Layer &layer);

} // namespace quern::driver
