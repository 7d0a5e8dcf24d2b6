// Translated C as a person wants to read it.
#pragma once

#include "driver/host/command.h"

namespace quern::driver {

struct CText {
  std::string text;
  bool isPreprocessed = false;
};

/// `rewritten` is the preprocessed text `original` with lines added. Returns the user's own file,
/// with its comments, macros and #include lines, and those lines added, if that preprocesses to the
/// same tokens. Otherwise returns `rewritten` without its markers. Fails if that does not compile.
CText readableC(const Host &host, const InputFile &input, const Words &flags,
                const std::string &original, const std::string &rewritten);

} // namespace quern::driver
