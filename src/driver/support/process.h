// Running other programs. A command is a program's path and its arguments.
#pragma once

#include "driver/support/system.h"

namespace quern::driver {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  /// The line that best says what went wrong.
  std::string firstError() const;
};

/// Runs a command on Quern's own streams, and returns its exit status.
int run(const Words &command);

/// Becomes the command. Returns only if it cannot, with the cause in errno.
void execute(Words command);

/// Runs a compiler or another tool that reads response files, and keeps what it prints.
Outcome capture(const Words &command, const fs::path &folder = {});

/// A file that holds Quern's standard input. Each later command reads it from the start.
fs::path savedStandardInput();

} // namespace quern::driver
