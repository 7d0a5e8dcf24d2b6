// A line on the terminal that says what a long command is doing.
#pragma once

#include <chrono>
#include <string>

namespace quern::driver {

/// How often long work should call showProgress.
inline constexpr std::chrono::milliseconds progressInterval{200};

/// Shows nothing unless standard error is a terminal, and Quern has run for a second.
void showProgress(const std::string &activity);

void clearProgress();

} // namespace quern::driver
