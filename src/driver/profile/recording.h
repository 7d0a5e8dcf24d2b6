// One run of a program, with profiling on.
#pragma once

#include "driver/support/system.h"
#include "profile/record.h"

#include <memory>

namespace quern::driver {

struct Recording {
  std::shared_ptr<const runtime::profile::Record> record;
  /// By the record's clock.
  std::int64_t begin = 0;
  std::int64_t end = 0;
  /// As a shell gives it.
  int status = 0;
  /// The signal that ended it, or 0.
  int signal = 0;
};

/// Runs the file on Quern's own streams. `words` start with its name. A signal that is meant to end
/// the run ends only the program.
Recording recordRun(const fs::path &program, const Words &words);

} // namespace quern::driver
